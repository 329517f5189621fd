package io.cairn.client.nio;

import io.cairn.client.Caller;
import java.nio.file.AccessMode;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Between permission bits and Java's ways to say them. */
final class Modes {
    private static final int UMASK = 022;
    private static final int OWNER_READ = 0400;

    /** From the highest bit to the lowest. */
    private static final List<PosixFilePermission> BITS = List.of(PosixFilePermission.values());

    private Modes() {}

    static int ofNewFile(FileAttribute<?>... given) {
        return initial(0666, given);
    }

    static int ofNewDirectory(FileAttribute<?>... given) {
        return initial(0777, given);
    }

    /** The set is one of {@link PosixFilePermission}. */
    static int of(Set<?> permissions) {
        int mode = 0;
        for (Object permission : permissions) {
            mode |= OWNER_READ >> BITS.indexOf((PosixFilePermission) permission);
        }
        return mode;
    }

    static int of(AccessMode... modes) {
        int wanted = 0;
        for (AccessMode mode : modes) {
            wanted |= switch (mode) {
                case READ -> Caller.READ;
                case WRITE -> Caller.WRITE;
                case EXECUTE -> Caller.EXECUTE;
            };
        }
        return wanted;
    }

    static Set<PosixFilePermission> permissionsOf(int mode) {
        Set<PosixFilePermission> permissions = EnumSet.allOf(PosixFilePermission.class);
        permissions.removeIf(permission -> (mode & (OWNER_READ >> BITS.indexOf(permission))) == 0);
        return permissions;
    }

    private static int initial(int usual, FileAttribute<?>... given) {
        int mode = usual;
        for (FileAttribute<?> attribute : given) {
            if (!attribute.name().equals("posix:permissions")) {
                throw new UnsupportedOperationException("'" + attribute.name() + "' cannot be set at creation");
            }
            mode = of((Set<?>) attribute.value());
        }
        return mode & ~UMASK;
    }
}
