package io.cairn.hadoop;

import io.cairn.client.Cairn;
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

    private final Set<HadoopOutputStream> open = ConcurrentHashMap.newKeySet();

    HadoopOutputStream create(Cairn cairn, CairnPath path, CreateOptions options) throws IOException {
        return track(cairn.createVisible(path, options));
    }

    HadoopOutputStream append(Cairn cairn, CairnPath path) throws IOException {
        try {
            return track(cairn.append(path));
        } catch (CairnException e) {
            throw Failures.ofReading(e);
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

    private HadoopOutputStream track(CairnOutputStream out) {
        HadoopOutputStream stream = new HadoopOutputStream(out, open::remove);
        open.add(stream);
        return stream;
    }
}
