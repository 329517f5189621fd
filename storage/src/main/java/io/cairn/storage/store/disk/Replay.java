package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads back the two generations that can follow a checkpoint. A frame is synced before the next is written, so only
 * the very last can be torn; a bad frame with a good one anywhere after it is damage.
 */
final class Replay {
    private final long mark;
    private final Generation recovered;
    private @Nullable Frame last;

    private Replay(long mark, Generation recovered) {
        this.mark = mark;
        this.recovered = recovered;
    }

    /** Everything committed since the checkpoint, as one generation whose own checkpoint retires both files. */
    static Generation since(long checkpointed, DiskDirectory directory, long mark) throws IOException {
        Replay replay = new Replay(mark, new Generation(checkpointed + 2));
        replay.read(directory.journal(checkpointed + 1), checkpointed + 1, true);
        replay.read(directory.journal(checkpointed + 2), checkpointed + 2, false);
        return replay.recovered;
    }

    private void read(Path path, long generation, boolean mayBeFirst) throws IOException {
        try (FileChannel file = FileIo.openOrCreate(path)) {
            // A killed process may have left frames in the page cache only, and we are about to act on them.
            file.force(false);
            long expected = Journal.FIRST_FRAME;
            for (long position = expected, size = file.size(); position < size; ) {
                Frame frame = Frame.read(file, position, mark, generation);
                if (frame == null) {
                    position += Frame.ALIGNMENT;
                    continue;
                }
                if (frame.generation() != generation) {
                    throw new DamagedDiskException(path, "the index is older than this journal can make up for");
                }
                if (position != expected) {
                    throw new DamagedDiskException(path, "the commits at byte " + expected + " are unreadable");
                }
                if (last == null ? !mayBeFirst : frame.serial() != last.serial() + 1) {
                    throw new DamagedDiskException(path, "the commits before byte " + position + " are missing");
                }
                apply(frame, path, position);
                position += frame.size();
                expected = position;
            }
        }
    }

    private void apply(Frame frame, Path path, long position) throws DamagedDiskException {
        try {
            while (frame.effects().hasRemaining()) {
                recovered.apply(Effect.decode(frame.effects()));
            }
        } catch (BufferUnderflowException | IllegalArgumentException _) {
            throw new DamagedDiskException(path, "the commits at byte " + position + " make no sense");
        }
        last = frame;
    }
}
