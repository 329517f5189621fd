package io.cairn.system.fault.load;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.system.fault.history.Block;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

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

    /** Reads the files that a node serves while clients can reach no other node, and tells how many those are. */
    public int verifyCopiesOn(Machine machine, Rig rig) throws IOException {
        Map<CairnPath, CairnFile> served = new HashMap<>();
        for (CairnPath path : files.keySet()) {
            if (cairn.locate(path).objects().getFirst().nodes().contains(machine.name())) {
                served.put(path, cairn.open(path, Access.READ));
            }
        }
        rig.allBut(machine)
                .forEach(other -> rig.network().refuseCalls(rig.network().clients(), other.party()));
        for (Map.Entry<CairnPath, CairnFile> entry : served.entrySet()) {
            try (CairnFile file = entry.getValue()) {
                verify(
                        entry.getKey(),
                        Client.read(file, 0, files.get(entry.getKey()).length()));
            }
        }
        rig.network().heal();
        return served.size();
    }

    void verifyOne(Client client) throws IOException {
        CairnPath path = files.keySet().stream()
                .skip(client.random.nextInt(files.size()))
                .findFirst()
                .orElseThrow();
        verify(path, client.history.ask(() -> Client.readAll(client.cairn, path)));
    }

    private void verify(CairnPath path, byte[] found) {
        Block.requireSame(path.toString(), found, bytes(path, files.get(path)));
    }

    private static byte[] bytes(CairnPath path, Version version) {
        return Block.of(path.toString(), version.value(), version.length());
    }
}
