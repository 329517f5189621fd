package io.cairn.hadoop;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.protocol.CairnException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.io.MultipleIOException;

/** The files that one file system is writing. */
final class Writers implements Closeable {
    /** The byte that an appender locks. No file reaches it, so only a lock on a whole file is in its way. */
    private static final long APPEND_LOCK = Long.MAX_VALUE - 1;

    private final Set<HadoopOutputStream> open = ConcurrentHashMap.newKeySet();

    HadoopOutputStream create(Cairn cairn, CairnPath path, CreateOptions options) throws IOException {
        return track(cairn.createVisible(path, options), () -> {});
    }

    /** Two streams would write over each other, so the second is refused, as HDFS's lease does. */
    HadoopOutputStream append(Cairn cairn, CairnPath path) throws IOException {
        CairnFile guard;
        try {
            guard = cairn.open(path, Access.WRITE);
        } catch (CairnException e) {
            throw Failures.ofReading(e);
        }
        try {
            if (guard.tryLock(APPEND_LOCK, 1, false).isEmpty()) {
                throw new IOException("cannot append to " + path + ": another stream is appending to it, or it is"
                        + " locked. Try again when that is closed, or 10 s after its program has died.");
            }
            return track(cairn.append(path), guard);
        } catch (IOException e) {
            try (guard) {
                throw e;
            }
        }
    }

    @Override
    public void close() throws IOException {
        List<IOException> failures = new ArrayList<>();
        for (HadoopOutputStream stream : open) {
            try {
                stream.close();
            } catch (IOException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw MultipleIOException.createIOException(failures);
        }
    }

    private HadoopOutputStream track(CairnOutputStream out, Closeable guard) {
        HadoopOutputStream stream = new HadoopOutputStream(out, guard, open::remove);
        open.add(stream);
        return stream;
    }
}
