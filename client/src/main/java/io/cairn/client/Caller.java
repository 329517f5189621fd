package io.cairn.client;

import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;

/** Whom a credential stands for. It can foretell a permission check; the cluster makes the real one. */
public final class Caller {
    public static final int READ = 4;
    public static final int WRITE = 2;
    public static final int EXECUTE = 1;

    private static final int ANY_EXECUTE = 0111;

    private final Identity identity;

    private Caller(Identity identity) {
        this.identity = identity;
    }

    public static Caller of(ClientOptions options) throws IOException {
        return new Caller(options.loadCredential().claimed());
    }

    /** As access(2), for a sum of {@link #READ}, {@link #WRITE} and {@link #EXECUTE}. */
    public boolean may(FileStatus file, int wanted) {
        return (granted(file) & ~(identity.getReadOnly() ? WRITE : 0) & wanted) == wanted;
    }

    /** The one directory that it reaches, by the path that this had when the credential was issued. */
    public CairnPath subtree() {
        return CairnPath.ROOT.resolve(identity.getSubtree());
    }

    private int granted(FileStatus file) {
        if (Audience.TRUSTED.includes(identity)) {
            return READ | WRITE | (file.isDirectory() || (file.mode() & ANY_EXECUTE) != 0 ? EXECUTE : 0);
        }
        if (file.uid() == identity.getUid()) {
            return file.mode() >> 6;
        }
        boolean member =
                file.gid() == identity.getGid() || identity.getGroupsList().contains(file.gid());
        return member ? file.mode() >> 3 : file.mode();
    }
}
