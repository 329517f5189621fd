package io.cairn.client.nio;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CreateOptions;
import io.cairn.client.FileStatus;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.ClosedFileSystemException;
import java.nio.file.CopyOption;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.List;

/** One copy or move within Cairn. */
final class Transfer {
    private static final int PERMISSIONS = 0777;
    private static final int BUFFER_BYTES = 1 << 20;

    private final NioPath source;
    private final NioPath target;
    private final List<CopyOption> options;

    Transfer(NioPath source, NioPath target, CopyOption... options) {
        if (!source.getFileSystem().equals(target.getFileSystem())) {
            throw new ClosedFileSystemException(); // A provider has only one that is open.
        }
        this.source = source;
        this.target = target;
        this.options = List.of(options);
    }

    void move() throws IOException {
        requireOnly(ATOMIC_MOVE, REPLACE_EXISTING, NOFOLLOW_LINKS);
        try {
            rename(options.contains(ATOMIC_MOVE) || options.contains(REPLACE_EXISTING));
        } catch (FileAlreadyExistsException e) {
            if (source.status(false).inode() != target.status(false).inode()) {
                throw e;
            }
        } catch (FileSystemException e) {
            boolean kindsDiffer = Failures.is(e, ErrorCode.EISDIR) || Failures.is(e, ErrorCode.ENOTDIR);
            if (!kindsDiffer || options.contains(ATOMIC_MOVE) || !options.contains(REPLACE_EXISTING)) {
                throw e;
            }
            // Java lets a file and an empty directory replace each other. The source must be there first.
            source.status(false);
            target.run(Cairn::delete);
            rename(false);
        }
    }

    void copy() throws IOException {
        requireOnly(COPY_ATTRIBUTES, REPLACE_EXISTING, NOFOLLOW_LINKS);
        FileStatus original = source.status(!options.contains(NOFOLLOW_LINKS));
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            FileStatus existing = target.status(false);
            if (existing.inode() == original.inode()) {
                return;
            }
            if (!options.contains(REPLACE_EXISTING)) {
                throw new FileAlreadyExistsException(target.toString());
            }
            if (existing.isDirectory() || original.isDirectory() || original.isSymbolicLink()) {
                target.run(Cairn::delete);
            }
        }
        if (original.isDirectory()) {
            target.run((cairn, path) -> cairn.createDirectory(path, original.mode() & PERMISSIONS));
        } else if (original.isSymbolicLink()) {
            Files.createSymbolicLink(target, source.targetOf(original));
        } else {
            copyBytes(original);
        }
        if (options.contains(COPY_ATTRIBUTES)) {
            copyAttributes(original);
        }
    }

    private void rename(boolean replace) throws IOException {
        Cairn cairn = source.getFileSystem().cairn();
        try {
            if (replace) {
                cairn.rename(source.inCairn(), target.inCairn());
            } else {
                cairn.renameWithoutReplacing(source.inCairn(), target.inCairn());
            }
        } catch (CairnException e) {
            boolean aboutTarget = e.code() == ErrorCode.EEXIST || e.code() == ErrorCode.ENOTEMPTY;
            throw Failures.of(e, aboutTarget ? target : source);
        }
    }

    /** The copy appears whole or not at all. */
    private void copyBytes(FileStatus original) throws IOException {
        CreateOptions like = CreateOptions.DEFAULT.mode(original.mode() & PERMISSIONS);
        CreateOptions create = options.contains(REPLACE_EXISTING) ? like.replacing() : like;
        try (CairnInputStream in = source.ask(Cairn::read)) {
            target.run((cairn, path) -> {
                CairnOutputStream out = cairn.create(path, create);
                try {
                    byte[] buffer = new byte[(int) Math.min(original.size() + 1, BUFFER_BYTES)];
                    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                        out.write(buffer, 0, count);
                    }
                } catch (IOException e) {
                    out.abort();
                    throw e;
                }
                out.close();
            });
        }
    }

    /** As with {@code cp -p}, the copy stays the caller's if the caller may not give it away. */
    private void copyAttributes(FileStatus original) throws IOException {
        PosixView copy = new PosixView(target, false);
        copy.apply(AttributeChange.NONE.modified(original.modified()).accessed(original.accessed()));
        try {
            copy.apply(AttributeChange.NONE.uid(original.uid()).gid(original.gid()));
        } catch (FileSystemException e) {
            if (!Failures.is(e, ErrorCode.EPERM)) {
                throw e;
            }
        }
    }

    private void requireOnly(CopyOption... supported) {
        for (CopyOption option : options) {
            if (!List.of(supported).contains(option)) {
                throw new UnsupportedOperationException("this call does not take " + option);
            }
        }
    }
}
