package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Access;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.system.fault.history.Block;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One client's files, which rest long enough to be coded. It overwrites, snapshots, deletes and restores them, and they
 * and their snapshots must equal copies in memory.
 */
final class Versions implements Workload {
    private static final CairnPath TOP = CairnPath.of("/versions");
    private static final CairnPath LIVE = TOP.resolve("live");
    private static final int FILES = 6;
    private static final int SNAPSHOTS = 3;

    /** Lacks a file while a change to it is in flight, and after one that failed. */
    private final Map<CairnPath, byte[]> expected = new HashMap<>();

    private final Deque<CairnPath> snapshots = new ArrayDeque<>();
    private long codedReads;

    @Override
    public void prepare(Client client) throws IOException {
        client.cairn.createDirectories(LIVE);
        create(client, LIVE.resolve("f0"));
    }

    @Override
    public void change(Client client) throws IOException {
        CairnPath path = LIVE.resolve("f" + client.random.nextInt(FILES));
        if (!expected.containsKey(path)) {
            create(client, path);
            return;
        }
        verify(client, path);
        switch (client.random.nextInt(10)) {
            case 0 -> create(client, path);
            case 1, 2 -> overwrite(client, path);
            case 3 -> deleteAndRestore(client, path);
            case 4 -> snapshot(client);
            default -> verify(client, List.copyOf(expected.keySet()).get(client.random.nextInt(expected.size())));
        }
    }

    @Override
    public void audit(Client client) throws IOException {
        for (CairnPath path : expected.keySet()) {
            verify(client, path);
        }
        assertThat(codedReads).as("reads of files that were coded").isPositive();
    }

    private void create(Client client, CairnPath path) throws IOException {
        byte[] bytes = Block.of("", client.history.newValue(), client.random.nextInt(50_000, 1_500_000));
        expected.remove(path);
        client.history.change(() -> {
            try (CairnOutputStream out = client.cairn.create(path, CreateOptions.DEFAULT.replacing())) {
                out.write(bytes);
            }
        });
        expected.put(path, bytes);
    }

    private void overwrite(Client client, CairnPath path) throws IOException {
        byte[] before = expected.remove(path);
        byte[] bytes = Block.of("", client.history.newValue(), client.random.nextInt(16, 50_000));
        int position = client.random.nextInt(before.length);
        client.history.change(() -> {
            try (CairnFile file = client.cairn.open(path, Access.WRITE)) {
                file.write(ByteBuffer.wrap(bytes), position);
            }
        });
        expected.put(path, Block.writtenInto(before, position, bytes));
    }

    private void deleteAndRestore(Client client, CairnPath path) throws IOException {
        byte[] bytes = expected.remove(path);
        client.history.change(() -> client.cairn.delete(path));
        assertThat(client.history.ask(() -> client.witness.exists(path))).isFalse();
        try {
            client.history.change(() -> client.witness.trash().restore(path));
        } catch (CairnException e) {
            // Only a full disk may have purged it.
            throw e.code() == ErrorCode.ENOENT ? new CairnException(ErrorCode.ENOSPC, e.getMessage()) : e;
        }
        expected.put(path, bytes);
    }

    private void snapshot(Client client) throws IOException {
        CairnPath copy = TOP.resolve("s" + client.history.newValue());
        client.history.change(() -> client.cairn.snapshotReadOnly(LIVE, copy));
        snapshots.add(copy);
        Map.copyOf(expected).forEach((path, bytes) -> {
            if (isIn(LIVE, path)) {
                expected.put(copy.resolve(path.name()), bytes);
            }
        });
        if (snapshots.size() > SNAPSHOTS) {
            CairnPath oldest = snapshots.remove();
            expected.keySet().removeIf(path -> isIn(oldest, path));
            client.history.change(() -> client.cairn.deleteTree(oldest));
        }
    }

    private void verify(Client client, CairnPath path) throws IOException {
        if (client.history.ask(() -> client.cairn.locate(path)).objects().stream()
                .anyMatch(object -> !object.erasure().isEmpty())) {
            codedReads++;
        }
        byte[] found = client.history.ask(
                () -> client.picksMount() ? client.mount.read(path) : Client.readAll(client.witness, path));
        Block.requireSame(path.toString(), found, expected.get(path));
    }

    private static boolean isIn(CairnPath directory, CairnPath path) {
        return path.parent().orElseThrow().equals(directory);
    }
}
