/** Hadoop's FileSystem and AbstractFileSystem for cairn URIs: a thin layer on the public API, with the rules of HDFS. */
@NullMarked
package io.cairn.hadoop;

import org.jspecify.annotations.NullMarked;
