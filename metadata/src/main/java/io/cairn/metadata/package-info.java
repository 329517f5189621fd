/**
 * One shard of the namespace, on one thread.
 *
 * <p>{@link io.cairn.metadata.MetadataShard} takes calls, and {@code Gate} redirects, holds or admits them. While this
 * member leads, a {@code Term} decides each in one transaction and answers when that commits. {@code Answers} makes a
 * change run once, and {@code Operations} hands it to the class that knows its rules.
 *
 * <p>Those classes find inodes with {@code PathWalk}, ask {@code Caller} what is allowed and write through
 * {@code TreeEditor}. They refuse by throwing {@code Refusal}, which drops whatever they wrote. {@code Tables} lists
 * all that is stored.
 */
@NullMarked
package io.cairn.metadata;

import org.jspecify.annotations.NullMarked;
