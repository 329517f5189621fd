package io.cairn.cli.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cairn.cli.command.Session;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Progress;
import io.cairn.cli.os.SymbolicLinks;
import io.cairn.client.Cairn;
import io.cairn.client.CairnInputStream;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;

/** Copies one file or link out of Cairn: under a temporary name, which it loses once it is whole and on disk. */
final class FileDownload {
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(CopyOptions.PIECE_BYTES);

    private final Cairn cairn;
    private final CopyOptions options;
    private final Progress progress;
    private final UnfinishedFiles unfinished = new UnfinishedFiles();

    FileDownload(Session session, CopyOptions options, Progress progress) throws IOException {
        this.cairn = session.cairn();
        this.options = options;
        this.progress = progress;
        session.ifInterrupted(unfinished::abandon);
    }

    void copy(DirectoryEntry source, Path target) throws IOException {
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
                throw Errors.cannot("create", target, "a directory is in the way");
            }
            if (!options.force) {
                throw Errors.cannot("create", target, CopyOptions.EXISTS);
            }
        }
        Path temporary = UnfinishedFiles.nameBeside(target);
        try {
            if (source.status().isSymbolicLink()) {
                writeLink(source.status(), temporary);
            } else {
                writeFile(source, temporary);
            }
            if (options.force) {
                Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                Files.move(temporary, target);
            }
        } catch (IOException e) {
            throw e instanceof CairnException ? e : Errors.cannot("write", target, e);
        } finally {
            unfinished.discard(temporary);
        }
        progress.addFile();
    }

    /** A device or pipe, such as /dev/null, is written to and never replaced. */
    void copyToDevice(DirectoryEntry source, Path device) throws IOException {
        try (FileChannel out = FileChannel.open(device, WRITE)) {
            transfer(source, out, false);
        } catch (IOException e) {
            throw e instanceof CairnException ? e : Errors.cannot("write", device, e);
        }
    }

    private void writeLink(FileStatus source, Path temporary) throws IOException {
        Path link = unfinished.create(temporary, path -> SymbolicLinks.create(path, source.targetBytes()));
        LocalAttributes.setTimes(link, source);
    }

    private void writeFile(DirectoryEntry source, Path temporary) throws IOException {
        FileStatus status = source.status();
        int mode = options.modeOfCopy(status.mode(), status.uid());
        var permissions = LocalAttributes.permissions(options.recursive ? 0600 : mode);
        try (FileChannel out =
                unfinished.create(temporary, path -> FileChannel.open(path, Set.of(CREATE_NEW, WRITE), permissions))) {
            transfer(source, out, true);
            if (options.recursive) {
                LocalAttributes.setTimes(temporary, status);
                LocalAttributes.setMode(temporary, mode);
            }
            // Without this, a power loss could leave the name on a file that lacks its bytes.
            out.force(false);
        }
    }

    private void transfer(DirectoryEntry source, FileChannel out, boolean sparse) throws IOException {
        try (CairnInputStream in = cairn.read(source.path());
                Arena arena = Arena.ofConfined()) {
            long size = in.status().size();
            ByteBuffer piece =
                    arena.allocate(Math.clamp(size, 1, CopyOptions.PIECE_BYTES)).asByteBuffer();
            while (in.position() < size && in.read(piece.clear()) >= 0) {
                progress.addBytes(piece.flip().remaining());
                if (sparse && piece.equals(ZEROS)) {
                    // Leave a hole. Only the file's last byte must be written, to give it its size.
                    int skipped = piece.remaining() - (in.position() < size ? 0 : 1);
                    out.position(out.position() + skipped);
                    piece.position(skipped);
                }
                while (piece.hasRemaining()) {
                    out.write(piece);
                }
            }
        }
    }
}
