package io.cairn.cli.copy;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Step;
import io.cairn.cli.command.Tasks;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Progress;
import io.cairn.client.AsyncCairn;
import io.cairn.client.Cairn;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/** Copies one file's bytes into Cairn. The file gets its name only after the last of them was read. */
final class FileUpload {
    private static final Path STANDARD_INPUT = Path.of("standard input");

    private final Session session;
    private final Cairn cairn;
    private final CopyOptions options;
    private final Progress progress;

    FileUpload(Session session, CopyOptions options, Progress progress) throws IOException {
        this.session = session;
        this.cairn = session.cairn();
        this.options = options;
        this.progress = progress;
    }

    void copy(LocalEntry source, CairnPath target) throws IOException {
        CreateOptions plain = createOptions().mode(options.modeOfCopy(source.mode(), source.uid()));
        CreateOptions create = options.recursive ? plain.modified(source.modified()) : plain;
        try (FileChannel in = open(source.path())) {
            withAdvice(target, () -> {
                // One byte more shows whether the file has grown, or is one of those whose size says nothing.
                ByteBuffer start =
                        ByteBuffer.allocate(source.size() <= AsyncCairn.MAX_FILE_BYTES ? (int) source.size() + 1 : 0);
                if (fill(start, in, source.path())) {
                    stream(start.flip(), in, source.path(), cairn.create(target, create), Duration.ZERO);
                } else {
                    Tasks.await(
                            cairn.async().writeFile(target, Arrays.copyOf(start.array(), start.position()), create));
                    progress.addBytes(start.position());
                }
            });
        }
        progress.addFile();
    }

    void copyStandardInput(CairnPath target) throws IOException {
        FileChannel in = new FileInputStream(FileDescriptor.in).getChannel();
        withAdvice(
                target,
                () -> stream(
                        ByteBuffer.allocate(0),
                        in,
                        STANDARD_INPUT,
                        cairn.create(target, createOptions()),
                        Session.SIGNAL_DELAY));
    }

    private void stream(ByteBuffer start, FileChannel rest, Path source, CairnOutputStream out, Duration signalDelay)
            throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            progress.addBytes(out.write(start));
            ByteBuffer piece = arena.allocate(CopyOptions.PIECE_BYTES).asByteBuffer();
            boolean more = true;
            while (more) {
                more = fill(piece.clear(), rest, source);
                session.requireNoSignal(more ? Duration.ZERO : signalDelay);
                progress.addBytes(out.write(piece.flip()));
            }
            out.close();
        } finally {
            out.abort();
        }
    }

    /** False if the input ended before the buffer was full. */
    private static boolean fill(ByteBuffer buffer, FileChannel in, Path source) throws IOException {
        try {
            while (buffer.hasRemaining()) {
                if (in.read(buffer) < 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            throw Errors.cannot("read", source, e);
        }
    }

    private static FileChannel open(Path source) throws IOException {
        try {
            return FileChannel.open(source);
        } catch (IOException e) {
            throw Errors.cannot("read", source, e);
        }
    }

    private CreateOptions createOptions() {
        return options.force ? CreateOptions.DEFAULT.replacing() : CreateOptions.DEFAULT;
    }

    private static void withAdvice(CairnPath target, Step creation) throws IOException {
        try {
            creation.run();
        } catch (CairnException e) {
            throw e.code() == ErrorCode.EEXIST
                    ? Paths.cannot("create", target, e.code(), CopyOptions.EXISTS)
                    : Paths.advisingMkdir(target, e);
        }
    }
}
