package io.cairn.client.nio;

import io.cairn.client.Cairn;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.Listing;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A directory's entries, a page at a time. */
final class NioDirectoryStream implements DirectoryStream<Path> {
    /** From the constructor, through the provider and {@code Files}, to whoever called that. */
    private static final int FRAMES_TO_THE_CALLER = 5;

    private final NioPath directory;
    private final boolean forTreeWalk = isCalledByTreeWalk();
    private final DirectoryStream.Filter<? super Path> filter;
    private final Listing listing;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile boolean open = true;

    NioDirectoryStream(NioPath directory, DirectoryStream.Filter<? super Path> filter) throws IOException {
        this.directory = directory;
        this.filter = Objects.requireNonNull(filter);
        try {
            listing = directory.ask(Cairn::list);
        } catch (IOException e) {
            throw Failures.is(e, ErrorCode.ENOTDIR) ? new NotDirectoryException(directory.toString()) : e;
        }
    }

    @Override
    public Iterator<Path> iterator() {
        if (!open || started.getAndSet(true)) {
            throw new IllegalStateException("a directory stream gives one iterator, and only while it is open");
        }
        return new Entries();
    }

    @Override
    public void close() {
        open = false;
    }

    /**
     * The JDK's walker asks for each entry's attributes before anybody else sees the entry. It takes them from the
     * listing where a provider implements an interface that only the JDK's own can, so this is how Cairn knows it.
     */
    private static boolean isCalledByTreeWalk() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(FRAMES_TO_THE_CALLER)
                        .anyMatch(frame -> frame.getClassName().equals("java.nio.file.FileTreeWalker")));
    }

    private @Nullable Path nextAccepted() throws IOException {
        while (open) {
            DirectoryEntry entry = listing.next();
            if (entry == null) {
                return null;
            }
            NioPath path = directory.child(entry.path().nameBytes());
            // An entry has no links if the caller may not see its attributes.
            if (forTreeWalk && entry.status().links() > 0) {
                path.remember(entry.status());
            }
            if (filter.accept(path)) {
                return path;
            }
        }
        return null;
    }

    private final class Entries implements Iterator<Path> {
        private @Nullable Path ahead;

        @Override
        public synchronized boolean hasNext() {
            try {
                if (ahead == null) {
                    ahead = nextAccepted();
                }
                return ahead != null;
            } catch (IOException e) {
                throw new DirectoryIteratorException(e);
            }
        }

        @Override
        public synchronized Path next() {
            Path next = hasNext() ? ahead : null;
            if (next == null) {
                throw new NoSuchElementException();
            }
            ahead = null;
            return next;
        }
    }
}
