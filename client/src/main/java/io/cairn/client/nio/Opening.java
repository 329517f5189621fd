package io.cairn.client.nio;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a set of open options asks for. */
final class Opening {
    private final Set<OpenOption> options;

    Opening(Set<? extends OpenOption> given) {
        options = Set.copyOf(given);
        for (OpenOption option : options) {
            if (!(option instanceof StandardOpenOption || option instanceof LinkOption)) {
                throw new UnsupportedOperationException("Cairn does not support " + option);
            }
        }
        if (appends() && (options.contains(READ) || options.contains(TRUNCATE_EXISTING))) {
            throw new IllegalArgumentException("APPEND cannot be combined with READ or TRUNCATE_EXISTING");
        }
    }

    boolean reads() {
        return options.contains(READ) || !writes();
    }

    boolean writes() {
        return options.contains(WRITE) || appends();
    }

    boolean appends() {
        return options.contains(APPEND);
    }

    boolean syncs() {
        return options.contains(SYNC) || options.contains(DSYNC);
    }

    FileChannel open(NioPath path, int mode) throws IOException {
        Access access = access();
        if (options.contains(LinkOption.NOFOLLOW_LINKS) && access != Access.CREATE_NEW && Files.isSymbolicLink(path)) {
            throw new FileSystemException(path.toString(), null, "it is a symbolic link, and NOFOLLOW_LINKS is set");
        }
        NioChannel channel = new NioChannel(path, fileOrNullIfDirectory(path, access, mode), this);
        path.getFileSystem().channels().add(channel);
        return channel;
    }

    private @Nullable CairnFile fileOrNullIfDirectory(NioPath path, Access access, int mode) throws IOException {
        CairnFile file;
        try {
            file = path.ask((cairn, name) -> cairn.open(name, access, CreateOptions.DEFAULT.mode(mode)));
        } catch (IOException e) {
            if (writes() || !Failures.is(e, ErrorCode.EISDIR)) {
                throw e;
            }
            return null;
        }
        try {
            path.run((cairn, name) -> prepare(cairn, name, file));
            return file;
        } catch (IOException e) {
            try (file) {
                throw e;
            }
        }
    }

    private void prepare(Cairn cairn, CairnPath path, CairnFile file) throws IOException {
        if (writes() && options.contains(TRUNCATE_EXISTING) && file.status().size() > 0) {
            file.truncate(0);
        }
        // An open file outlives its name, and this way it goes even if the program dies.
        if (options.contains(DELETE_ON_CLOSE)) {
            cairn.delete(path);
        }
    }

    private Access access() {
        if (!writes()) {
            return Access.READ;
        }
        if (options.contains(CREATE_NEW)) {
            return Access.CREATE_NEW;
        }
        if (options.contains(CREATE)) {
            return Access.CREATE;
        }
        return reads() ? Access.READ_WRITE : Access.WRITE;
    }
}
