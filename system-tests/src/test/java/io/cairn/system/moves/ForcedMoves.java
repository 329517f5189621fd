package io.cairn.system.moves;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.client.ClientOptions;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.MoveDirectory;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.ProvideShard;
import io.cairn.protocol.wire.Shard;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps moving and splitting a cluster's directories at random, over three shards. {@code -Dcairn.moves=true} has the
 * tests of real processes run under it. As a program, it works on the cluster of {@code CAIRN_CREDENTIAL} or {@code
 * CAIRN_HOME} until it is stopped.
 */
public final class ForcedMoves implements AutoCloseable {
    public static final String SWITCH = "cairn.moves";

    private static final List<Integer> SHARDS = List.of(1, 2, 3);
    private static final Duration PAUSE = Duration.ofMillis(Long.getLong("cairn.moves.pause", 40));
    private static final ByteString SLASH = ByteString.copyFromUtf8("/");
    private static final int PAGE = 256;

    /** What a path that changes under the walk, or a fault, may give. */
    private static final Set<ErrorCode> EXPECTED = EnumSet.of(
            ErrorCode.ENOENT,
            ErrorCode.ENOTDIR,
            ErrorCode.ELOOP,
            ErrorCode.ENAMETOOLONG,
            ErrorCode.EBUSY,
            ErrorCode.UNAVAILABLE,
            ErrorCode.FORGOTTEN);

    /** A listing waits for other shards and for clients, so it would set the pace. */
    private static final int MOVES_PER_WALK = 4;

    private static final int REMEMBERED = 10_000;

    private final Map<Long, Integer> lastSeenIn = new HashMap<>();
    private final List<ByteString> known = new ArrayList<>();
    private final Map<ErrorCode, Integer> refusals = new TreeMap<>();
    private final Cluster cluster;
    private final SplittableRandom random;
    private final FutureTask<Void> work = new FutureTask<>(this::keepMoving);
    private volatile boolean stopping;
    private int tries;
    private int orders;
    private int arrivals;

    private ForcedMoves(Cluster cluster, long seed) {
        this.cluster = cluster;
        this.random = new SplittableRandom(seed);
    }

    public static boolean areWanted() {
        return Boolean.getBoolean(SWITCH);
    }

    /** Returns once the shards exist. */
    public static ForcedMoves start(ClientOptions administrator, long seed) throws IOException {
        ForcedMoves moves = new ForcedMoves(administrator.connect(), seed);
        try {
            for (int id : SHARDS) {
                NodeRequest request = NodeRequest.newBuilder()
                        .setProvideShard(ProvideShard.newBuilder().setId(id))
                        .build();
                Futures.await(moves.cluster.askAnyNode(request, Shard.parser()));
            }
        } catch (IOException e) {
            moves.cluster.close();
            throw e;
        }
        Thread.ofPlatform().name("forced-moves").daemon().start(moves.work);
        return moves;
    }

    public static void main(String... arguments) throws IOException, InterruptedException, ExecutionException {
        ForcedMoves moves = start(ClientOptions.defaults(), System.nanoTime());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(moves.finish())));
        System.out.println("Moving and splitting directories over " + SHARDS.size() + " shards. Stop it with Ctrl-C.");
        moves.work.get();
    }

    /** Stops, and says what was done. Fails if a call did, or if nothing was ever seen to move. */
    public String finish() {
        close();
        assertThat(arrivals).as("inodes that were seen to change their shard").isPositive();
        return "%,d moves and splits were forced, and %,d times an inode was seen in another shard than before. Refused: %s"
                .formatted(orders, arrivals, refusals);
    }

    @Override
    public void close() {
        stopping = true;
        try (cluster) {
            work.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError("forcing moves failed: " + e.getMessage(), e);
        }
    }

    private Void keepMoving() throws IOException {
        while (!stopping) {
            try {
                if (known.isEmpty() || tries++ % MOVES_PER_WALK == 0) {
                    walk();
                }
                move(known.get(random.nextInt(known.size())));
                orders++;
            } catch (CairnException e) {
                if (!EXPECTED.contains(e.code())) {
                    throw e;
                }
                refusals.merge(e.code(), 1, Integer::sum);
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return null;
    }

    /** Goes down from the root at random, and notes the directories on the way and beside it. */
    private void walk() throws IOException {
        known.clear();
        known.add(SLASH);
        for (List<ByteString> below = directoriesIn(ByteString.EMPTY); !below.isEmpty(); ) {
            known.addAll(below);
            below = random.nextInt(5) == 0 ? List.of() : directoriesIn(below.get(random.nextInt(below.size())));
        }
    }

    private List<ByteString> directoriesIn(ByteString path) throws IOException {
        ListDirectory.Builder list = ListDirectory.newBuilder()
                .setLocation(Location.newBuilder().setPath(path.isEmpty() ? SLASH : path))
                .setLimit(PAGE);
        List<Entry> entries = Futures.await(
                        cluster.metadata().read(MetadataRequest.newBuilder().setList(list)))
                .getPage()
                .getEntriesList();
        entries.forEach(entry -> note(entry.getAttributes()));
        return entries.stream()
                .filter(entry -> entry.getAttributes().getType() == Attributes.Type.DIRECTORY)
                .map(entry -> path.concat(SLASH).concat(entry.getName()))
                .toList();
    }

    private void note(Attributes seen) {
        if (lastSeenIn.size() >= REMEMBERED) {
            lastSeenIn.clear();
        }
        Integer before = lastSeenIn.put(seen.getInode(), seen.getShard());
        arrivals += before == null || before == seen.getShard() ? 0 : 1;
    }

    private void move(ByteString path) throws IOException {
        List<Integer> shards = new ArrayList<>(SHARDS);
        Collections.shuffle(shards, random);
        int count = random.nextInt(3) > 0 ? 1 : random.nextInt(2, shards.size() + 1);
        MoveDirectory.Builder move = MoveDirectory.newBuilder().setPath(path).addAllShards(shards.subList(0, count));
        Futures.await(cluster.metadata().change(MetadataRequest.newBuilder().setMoveDirectory(move)));
    }
}
