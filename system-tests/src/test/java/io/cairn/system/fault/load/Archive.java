package io.cairn.system.fault.load;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.system.fault.history.Block;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Observer;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Files that lie still, and what was last acknowledged for each. */
public final class Archive {
    private record Version(long value, int length) {}

    private final Map<CairnPath, Version> files = new LinkedHashMap<>();
    private final Cairn cairn;
    private final String prefix;
    private long lastValue;

    public Archive(Cairn cairn) {
        this(cairn, "/archive");
    }

    Archive(Cairn cairn, String prefix) {
        this.cairn = cairn;
        this.prefix = prefix;
    }

    public Archive add(int count, int length) throws IOException {
        for (int i = 0; i < count; i++) {
            Version version = new Version(++lastValue, length);
            CairnPath path = CairnPath.of(prefix + version.value());
            try (CairnOutputStream out = cairn.create(path)) {
                out.write(bytes(path, version));
            }
            files.put(path, version);
        }
        return this;
    }

    /** Writes over every file in place, so that a copy that missed it is stale under the same name. */
    public void overwrite() throws IOException {
        for (Map.Entry<CairnPath, Version> entry : files.entrySet()) {
            Version version = new Version(++lastValue, entry.getValue().length());
            try (CairnFile file = cairn.open(entry.getKey(), Access.WRITE)) {
                file.write(ByteBuffer.wrap(bytes(entry.getKey(), version)), 0);
            }
            entry.setValue(version);
        }
    }

    public void delete() throws IOException {
        for (CairnPath path : files.keySet()) {
            cairn.delete(path);
        }
        files.clear();
    }

    public int size() {
        return files.size();
    }

    public void verify() throws IOException {
        verifyWith(cairn);
    }

    public void verifyWith(Cairn reader) throws IOException {
        for (CairnPath path : files.keySet()) {
            verify(path, Client.readAll(reader, path));
        }
    }

    /** Reads the files that a node serves straight from its disks, past any cache, and tells how many those are. */
    public int verifyCopiesOn(Machine machine, Rig rig) {
        Observer observer = rig.observer();
        long epoch = rig.awaitStatus("a status", ClusterStatus::getWritable).getEpoch();
        rig.await("its map", () -> observer.map().epoch(), known -> known >= epoch);
        Set<CairnPath> served = new HashSet<>();
        files.forEach((path, version) -> {
            ObjectId object = rig.await(
                            "the shard to answer", () -> observer.firstObjectOf(path.toString()), Optional::isPresent)
                    .orElseThrow();
            rig.await(
                    machine + " to answer for " + path,
                    () -> {
                        Optional<Long> disk = observer.diskServing(object, machine);
                        disk.flatMap(id -> observer.read(id, object, version.length()))
                                .ifPresent(found -> {
                                    verify(path, found);
                                    served.add(path);
                                });
                        return disk.isEmpty() || served.contains(path);
                    },
                    settled -> settled);
        });
        return served.size();
    }

    void verifyOne(Client client) throws IOException {
        CairnPath path = files.keySet().stream()
                .skip(client.random.nextInt(files.size()))
                .findFirst()
                .orElseThrow();
        verify(path, client.history.ask(() -> client.readAll(path)));
    }

    private void verify(CairnPath path, byte[] found) {
        Block.requireSame(path.toString(), found, bytes(path, files.get(path)));
    }

    private static byte[] bytes(CairnPath path, Version version) {
        return Block.of(path.toString(), version.value(), version.length());
    }
}
