/**
 * One shard of the namespace, on one thread.
 *
 * <p>{@link io.cairn.metadata.MetadataShard} takes calls, and {@code Gate} redirects, holds or admits them. While this
 * member leads, a {@code Term} has {@code Errands} make a {@code Decision} on each in one transaction, and answer when
 * that commits. One that conflicts with another session's capabilities goes to {@code Parking} instead, and one that needs
 * another shard's rows is sent there by {@code Referring}, or tried again with them. {@code Answers} makes a change run
 * once, and the table in {@code Operation} hands it to the class that knows its rules. {@code Upkeep} does the rest.
 *
 * <p>Those classes get what they need from a {@code Scope}. They find inodes with {@code PathWalk}, ask {@code Caller}
 * what is allowed and write through {@code TreeEditor}; the first and the last keep the capabilities' guard informed.
 * They refuse by throwing {@code Refusal}, which drops whatever they wrote.
 *
 * <p>{@code Audiences} says who may ask for an operation, {@code Subtree} confines paths, {@code Reach} judges inode
 * numbers, and {@code Issuer} adds the tokens that storage asks for.
 *
 * <p>Packages use only those of the rows below them, and those to their right:
 *
 * <pre>
 * council errand host
 * referral operation upkeep scope
 * backup relayout write tree session content access
 * move trash snapshot space consult span capability state
 * </pre>
 */
@NullMarked
package io.cairn.metadata;

import org.jspecify.annotations.NullMarked;
