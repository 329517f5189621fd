package io.cairn.bench.contender;

import java.nio.file.Path;

/** A contender that Hadoop's programs can use. */
public interface HadoopContender extends Contender {
    /** A directory for the class path, whose {@code core-site.xml} makes this the default file system. */
    Path configuration();
}
