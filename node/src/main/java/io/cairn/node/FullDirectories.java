package io.cairn.node;

import io.cairn.protocol.watch.Events;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The directories whose file system ran out of space under a disk or a Raft member, which has therefore stopped. Cairn
 * keeps a reserve, so that takes another program. Any thread may use this.
 */
final class FullDirectories {

    /** Enough to replay a journal, and less than a disk's reserve. */
    private static final long ENOUGH_BYTES = 32 << 20;

    private final Set<Path> full = ConcurrentHashMap.newKeySet();

    /** Remembers the directory if it failed for lack of space, and tells whether it did. */
    boolean explain(Path directory, Throwable failure) {
        // Java has only the system's words for this error, and they may be in another language.
        boolean explained = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                        .anyMatch(cause -> String.valueOf(cause.getMessage()).contains("No space left on device"))
                || (directory.toFile().getTotalSpace() > 0 && !hasRoom(directory));
        if (explained && full.add(directory)) {
            Events.SPACE.error(directory + " is full. Free some space, and the node takes it up again.");
        }
        return explained;
    }

    /** One that has space again. */
    Optional<Path> findRelieved() {
        return full.stream().filter(FullDirectories::hasRoom).findAny();
    }

    void forget() {
        full.clear();
    }

    private static boolean hasRoom(Path directory) {
        return directory.toFile().getUsableSpace() >= ENOUGH_BYTES;
    }
}
