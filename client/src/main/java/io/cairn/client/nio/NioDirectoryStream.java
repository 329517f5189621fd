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
    private final NioPath directory;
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

    private @Nullable Path nextAccepted() throws IOException {
        while (open) {
            DirectoryEntry entry = listing.next();
            if (entry == null) {
                return null;
            }
            Path path = directory.child(entry.path().nameBytes());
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
