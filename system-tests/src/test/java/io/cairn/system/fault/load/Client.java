package io.cairn.system.fault.load;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.system.fault.history.History;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/** What one thread works with. */
final class Client {
    final Cairn cairn;
    /** A different connection, to see whether a change is there for everybody. */
    final Cairn witness;

    /** Null if the run has none. */
    final MountedFiles mount;

    final History history;
    final RandomGenerator random;
    private final Map<CairnPath, CairnFile> openFiles = new HashMap<>();

    Client(Cairn cairn, Cairn witness, MountedFiles mount, History history, RandomGenerator random) {
        this.cairn = cairn;
        this.witness = witness;
        this.mount = mount;
        this.history = history;
        this.random = random;
    }

    /** Whether the next call is to go through the mount. */
    boolean picksMount() {
        return mount != null && random.nextInt(3) == 0;
    }

    byte[] readAll(CairnPath path) throws IOException {
        return picksMount() ? mount.read(path) : readAll(cairn, path);
    }

    CairnFile keptOpen(CairnPath path) throws IOException {
        if (!openFiles.containsKey(path)) {
            openFiles.put(path, cairn.open(path, Access.CREATE));
        }
        return openFiles.get(path);
    }

    /** Writes and syncs. A file that has lost a write takes no more, so it is opened anew. */
    void writeDurably(CairnPath path, byte[] bytes, long position) throws IOException {
        CairnFile file = keptOpen(path);
        try {
            file.write(ByteBuffer.wrap(bytes), position);
            file.sync();
        } catch (IOException e) {
            openFiles.remove(path);
            try (file) {
                throw e;
            }
        }
    }

    static byte[] read(CairnFile file, long position, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        file.read(bytes, position);
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    static byte[] readAll(Cairn cairn, CairnPath path) throws IOException {
        try (InputStream in = cairn.read(path)) {
            return in.readAllBytes();
        }
    }
}
