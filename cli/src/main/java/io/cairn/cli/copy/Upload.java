package io.cairn.cli.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Step;
import io.cairn.cli.command.Tasks;
import io.cairn.cli.console.Errors;
import io.cairn.cli.os.LocalPaths;
import io.cairn.cli.os.SymbolicLinks;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.FileStatus;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Walks a local tree, and starts a task for each thing that must be made in Cairn. */
final class Upload {
    private final Session session;
    private final Cairn cairn;
    private final CopyOptions options;
    private final Tasks tasks;
    private final FileUpload files;

    Upload(Session session, CopyOptions options, Tasks tasks, FileUpload files) throws IOException {
        this.session = session;
        this.cairn = session.cairn();
        this.options = options;
        this.tasks = tasks;
        this.files = files;
    }

    /** Symbolic links are followed in these two paths, and never below them. */
    void copy(Path source, CairnPath target) throws IOException {
        session.attempt(() -> copy(LocalEntry.of(source), target, true));
    }

    private void copy(LocalEntry source, CairnPath target, boolean top) throws IOException {
        if (source.isFile()) {
            tasks.start(source.size(), () -> files.copy(source, target));
        } else if (source.isSymbolicLink()) {
            tasks.start(0, () -> copyLink(source, target));
        } else if (!source.isDirectory()) {
            throw Errors.cannot("copy", source.path(), CopyOptions.SPECIAL);
        } else if (options.recursive) {
            copyDirectory(source, target, top);
        } else {
            throw Errors.cannot("copy", source.path(), CopyOptions.NEEDS_RECURSION);
        }
    }

    private void copyDirectory(LocalEntry source, CairnPath target, boolean top) throws IOException {
        try (DirectoryStream<Path> children = list(source.path())) {
            tasks.enter(() -> openDirectory(source, target, top));
            try {
                for (Path child : children) {
                    session.attempt(() -> copy(
                            LocalEntry.of(child, NOFOLLOW_LINKS), target.resolve(LocalPaths.nameOf(child)), false));
                }
            } catch (DirectoryIteratorException e) {
                session.report(Errors.cannot("read", source.path(), requireNonNull(e.getCause())));
            }
            tasks.leave();
        }
    }

    @SuppressWarnings("StreamResourceLeak") // The caller closes it.
    private static DirectoryStream<Path> list(Path directory) throws IOException {
        try {
            return Files.newDirectoryStream(directory);
        } catch (IOException e) {
            throw Errors.cannot("read", directory, e);
        }
    }

    private Step openDirectory(LocalEntry source, CairnPath target, boolean top) throws IOException {
        int mode = source.mode() & 07777;
        try {
            cairn.createDirectory(target, mode | CopyOptions.OWNER_ACCESS);
        } catch (CairnException e) {
            if (e.code() != ErrorCode.EEXIST) {
                throw Paths.advisingMkdir(target, e);
            }
            FileStatus existing = top ? cairn.stat(target) : cairn.statLink(target);
            if (!existing.isDirectory()) {
                throw Paths.cannot("create directory", target, ErrorCode.EEXIST, "a file or link is in the way");
            }
            if (!options.force && cairn.list(target).next() != null) {
                return () -> {};
            }
            cairn.setAttributes(target, AttributeChange.NONE.mode(mode | CopyOptions.OWNER_ACCESS));
        }
        return () -> cairn.setAttributes(target, AttributeChange.NONE.mode(mode).modified(source.modified()));
    }

    private void copyLink(LocalEntry source, CairnPath target) throws IOException {
        byte[] text = SymbolicLinks.read(source.path());
        if (cairn.exists(target)) {
            if (cairn.statLink(target).isDirectory()) {
                throw Paths.cannot("create link", target, ErrorCode.EISDIR, "a directory is in the way");
            }
            if (!options.force) {
                throw Paths.cannot("create link", target, ErrorCode.EEXIST, CopyOptions.EXISTS);
            }
            cairn.delete(target);
        }
        Tasks.await(cairn.async().createSymbolicLink(target, text));
        cairn.setAttributes(target, AttributeChange.NONE.ofLink().modified(source.modified()));
    }
}
