package io.cairn.hadoop;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;

/** Hadoop's rules for changing names, where they are not Linux's. The usual case of each is one request. */
final class Names {
    private Names() {}

    /** A directory that is there already counts as made. */
    static boolean makeDirectory(Cairn cairn, CairnPath path, int mode, boolean parents) throws IOException {
        if (!parents) {
            cairn.stat(path.parent().orElse(path));
        }
        cairn.createDirectories(path, mode);
        return true;
    }

    /** As {@code mv}: a directory at the target is moved into. Nothing is replaced, and a refusal is just false. */
    static boolean move(Cairn cairn, CairnPath from, CairnPath to) throws IOException {
        if (from.isRoot()) {
            return false;
        }
        try {
            if (!to.isRoot() && moveUnlessTaken(cairn, from, to)) {
                return true;
            }
            if (!cairn.stat(to).isDirectory()) {
                return from.equals(to);
            }
            CairnPath inside = to.resolve(from.nameBytes());
            return moveUnlessTaken(cairn, from, inside) || from.equals(inside);
        } catch (CairnException e) {
            boolean intoItself = e.code() == ErrorCode.EINVAL;
            if (intoItself || Failures.isMissing(e)) {
                return false;
            }
            throw e;
        }
    }

    /** The stricter rename of {@code FileContext}: the target is the new name, and a refusal is thrown. */
    static boolean rename(Cairn cairn, CairnPath from, CairnPath to, boolean overwrite) throws IOException {
        if (overwrite && !from.equals(to)) {
            cairn.rename(from, to);
        } else {
            cairn.renameWithoutReplacing(from, to);
        }
        return true;
    }

    /** False if there is nothing to delete. The root and what it holds are never deleted. */
    static boolean delete(Cairn cairn, CairnPath path, boolean recursive) throws IOException {
        if (path.isRoot()) {
            if (!recursive && cairn.list(path).next() != null) {
                throw new PathIsNotEmptyDirectoryException(path.toString());
            }
            return false;
        }
        try {
            cairn.delete(path);
        } catch (CairnException e) {
            if (Failures.isMissing(e)) {
                return false;
            }
            if (!recursive || e.code() != ErrorCode.ENOTEMPTY) {
                throw e;
            }
            cairn.deleteTree(path);
        }
        return true;
    }

    private static boolean moveUnlessTaken(Cairn cairn, CairnPath from, CairnPath to) throws IOException {
        try {
            cairn.renameWithoutReplacing(from, to);
            return true;
        } catch (CairnException e) {
            if (e.code() == ErrorCode.EEXIST) {
                return false;
            }
            throw e;
        }
    }
}
