package io.cairn.cli.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Step;
import io.cairn.cli.command.Tasks;
import io.cairn.cli.command.Trees;
import io.cairn.cli.console.Errors;
import io.cairn.cli.os.LocalPaths;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import io.cairn.client.TreeVisitor;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;

/** Walks a tree in Cairn, and starts a task for each thing that must be made locally. */
final class Download implements TreeVisitor {
    private final Session session;
    private final CopyOptions options;
    private final Tasks tasks;
    private final FileDownload files;
    private final Path top;
    private final Deque<Path> directories = new ArrayDeque<>();

    /** A symbolic link at {@code top} is followed. None below it is, so nothing is written outside it. */
    Download(Session session, CopyOptions options, Tasks tasks, FileDownload files, Path top) throws IOException {
        this.session = session;
        this.options = options;
        this.tasks = tasks;
        this.files = files;
        this.top = Files.isSymbolicLink(top) && (Files.isDirectory(top) || Files.isRegularFile(top))
                ? top.toRealPath()
                : top;
    }

    void copy(DirectoryEntry source) throws IOException {
        if (source.status().isDirectory() && !options.recursive) {
            throw Paths.cannot("copy", source.path(), ErrorCode.EISDIR, CopyOptions.NEEDS_RECURSION);
        }
        if (source.status().isFile() && Files.exists(top) && !Files.isRegularFile(top) && !Files.isDirectory(top)) {
            files.copyToDevice(source, top);
        } else {
            Trees.walk(session, source, this);
        }
    }

    @Override
    public void visit(DirectoryEntry entry) throws IOException {
        Path target = directories.isEmpty()
                ? top
                : directories.element().resolve(LocalPaths.of(entry.path().nameBytes()));
        FileStatus status = entry.status();
        if (status.isDirectory()) {
            tasks.enter(() -> openDirectory(status, target));
            directories.push(target);
        } else if (status.isSpecial()) {
            session.report(Paths.cannot("copy", entry.path(), ErrorCode.EINVAL, CopyOptions.SPECIAL));
        } else {
            tasks.start(status.size(), () -> files.copy(entry, target));
        }
    }

    @Override
    public void leave(DirectoryEntry directory) throws IOException {
        directories.pop();
        tasks.leave();
    }

    private Step openDirectory(FileStatus source, Path target) throws IOException {
        try {
            if (!Files.isDirectory(target, NOFOLLOW_LINKS)) {
                Files.createDirectory(target, LocalAttributes.permissions(CopyOptions.OWNER_ACCESS));
            } else if (options.force || isEmpty(target)) {
                LocalAttributes.setMode(target, source.mode() | CopyOptions.OWNER_ACCESS);
            } else {
                return () -> {};
            }
        } catch (IOException e) {
            throw Errors.cannot("create directory", target, e);
        }
        return () -> {
            LocalAttributes.setTimes(target, source);
            LocalAttributes.setMode(target, source.mode());
        };
    }

    private static boolean isEmpty(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.findAny().isEmpty();
        }
    }
}
