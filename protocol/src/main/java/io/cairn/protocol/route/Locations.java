package io.cairn.protocol.route;

import com.google.protobuf.ByteString;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Location;

/** The ways in which a request names an inode. */
public final class Locations {
    private Locations() {}

    public static Location of(long inode) {
        return Location.newBuilder().setBase(inode).build();
    }

    /** A name in a directory, or a path from it. */
    public static Location of(long directory, ByteString path) {
        return Location.newBuilder().setBase(directory).setPath(path).build();
    }

    public static Location fromRoot(ByteString path) {
        return of(Defaults.ROOT_INODE, path);
    }
}
