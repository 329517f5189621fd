package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.system.MountProcess;
import io.cairn.system.fault.history.History;
import io.cairn.system.fault.rig.Rig;
import io.cairn.system.moves.ForcedMoves;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Threads on several connections that run every workload at once, and whatever they find wrong. */
public final class Load implements AutoCloseable {
    /** How hard the threads work. */
    public enum Pace {
        /** They rest between steps, which leaves a small machine the time to restart nodes. */
        STEADY,
        FULL
    }

    /** What a run may have beside the usual workloads. */
    public enum Extra {
        /** Forced moves over three shards, and renames and links between them. */
        MOVES,
        /** All that rests is coded 2+1, and some of it is snapshotted, deleted and restored. */
        CODING,
        /** Some of the calls go through a mount. */
        MOUNT
    }

    /** Looks at a cluster whose load rests. */
    public interface Inspection {
        void make() throws IOException;
    }

    /** Short enough to bound the space that a long run takes. */
    private static final Duration TRASH_TIME = Duration.ofMinutes(1);

    private interface Step {
        void take(Client client) throws IOException;
    }

    private final History history = new History();
    private final List<Workload> workloads = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final Queue<AssertionError> problems = new ConcurrentLinkedQueue<>();
    private final AtomicLong refusalsForSpace = new AtomicLong();
    private final ReadWriteLock steps = new ReentrantReadWriteLock();
    private final Set<Extra> extras;
    private final List<Cairn> connections;
    private final Archive archive;
    private final ForcedMoves moves;
    private final MountedFiles mount;
    private final Rig rig;
    private final Pace pace;
    private volatile boolean diskIsFull;
    private volatile long spaceChangedAt = System.nanoTime();
    private volatile boolean stopping;

    private Load(Rig rig, Pace pace, Set<Extra> extras) throws IOException {
        this.rig = rig;
        this.extras = extras;
        this.pace = pace;
        this.connections = List.of(rig.connect(), rig.connect(), rig.connect());
        this.archive = new Archive(connections.getFirst(), "/cold");
        this.moves = extras.contains(Extra.MOVES)
                ? ForcedMoves.start(rig.options(), rig.random().nextLong())
                : null;
        this.mount = extras.contains(Extra.MOUNT)
                ? new MountedFiles(rig.mount("mount", rig.network().clients()))
                : null;
    }

    public static Load start(Rig rig, Pace pace) throws IOException {
        return start(rig, pace, ForcedMoves.areWanted() ? Set.of(Extra.MOVES) : Set.of());
    }

    /** Returns once every thread is at work. */
    public static Load start(Rig rig, Pace pace, Set<Extra> extras) throws IOException {
        Load load = rig.own(new Load(rig, pace, extras));
        load.hire();
        load.workers.forEach(Thread::start);
        load.awaitProgress();
        load.history.takeLongestPause();
        return load;
    }

    private void hire() throws IOException {
        if (extras.contains(Extra.CODING)) {
            connections
                    .getFirst()
                    .setPolicy(
                            CairnPath.ROOT,
                            DirectoryPolicy.NONE.withErasure(2, 1).withTrash(TRASH_TIME));
            add(new Versions(), 1, 100);
        }
        // No write teaches this connection a new map, so it is the likeliest to ask a replica that is stale.
        Cairn onlooker = rig.connect();
        // Small blocks share pages with their neighbours; large ones take the store's path for bulk data.
        addShared(new Registers("small", 16, 4, 3000), 3, 5, onlooker);
        addShared(new Registers("large", 4, 2, 256 << 10), 1, 60, onlooker);
        addShared(new WholeFiles(), 2, 100, connections.get(1));
        addShared(new Appends(), 1, 20, connections.get(2));
        addShared(new Baton(moves != null), 2, 30, connections.get(0));
        add(new Truncates(), 1, 50);
        add(new Names(), 1, 20);
        if (moves != null) {
            add(new Crossings(), 1, 20);
        }
        CairnPath narrow = CairnPath.of("/narrow");
        connections.getFirst().createDirectory(narrow);
        connections.getFirst().setPolicy(narrow, DirectoryPolicy.NONE.withObjectSize(64 << 10));
        addShared(new Registers("narrow/spanning", 1, 3, 70_000), 2, 150, onlooker);
        add(new RecordLog(narrow.resolve("records")), 2, 80);
        add(new LoneWriter(narrow.resolve("journal")), 1, 40);
        archive.add(12, 5000).add(12, 200_000);
        workers.add(new Worker(archive::verifyOne, client(onlooker), 50));
    }

    private void addShared(Workload.Shared workload, int writers, int restMillis, Cairn reader) throws IOException {
        add(workload, writers, restMillis);
        workers.add(new Worker(workload::look, client(reader), restMillis));
    }

    private void add(Workload workload, int writers, int restMillis) throws IOException {
        workload.prepare(nextClient());
        workloads.add(workload);
        for (int i = 0; i < writers; i++) {
            workers.add(new Worker(workload::change, nextClient(), restMillis));
        }
    }

    private Client nextClient() {
        return client(connections.get(workers.size() % connections.size()));
    }

    private Client client(Cairn cairn) {
        Cairn witness = connections.get((connections.indexOf(cairn) + 1) % connections.size());
        return new Client(cairn, witness, mount, history, rig.random().split());
    }

    public History history() {
        return history;
    }

    public Optional<MountProcess> mount() {
        return Optional.ofNullable(mount).map(MountedFiles::mount);
    }

    /** "No space" is a right answer to a step that overlaps the time when this is set. No other failure ever is. */
    public void setDiskIsFull(boolean full) {
        spaceChangedAt = System.nanoTime();
        diskIsFull = full;
    }

    public long refusalsForSpace() {
        return refusalsForSpace.get();
    }

    /** Waits until every thread has begun a new step and succeeded in it. Fails if any has found something wrong. */
    public void awaitProgress() {
        long since = System.nanoTime();
        rig.await(
                "every client to get on",
                () -> workers.stream()
                        .filter(worker -> worker.lastSuccessBegan - since < 0)
                        .toList(),
                stuck -> stuck.isEmpty() || !problems.isEmpty());
        requireNoProblem();
    }

    /** Returns the moment that a change is in flight. */
    public void awaitChangeInFlight() {
        while (!history.hasChangesInFlight()) {
            requireNoProblem();
            Thread.onSpinWait();
        }
    }

    /** Has damaged shards mended, since a code with one parity does not outlast damage and the next fault together. */
    public void mendCodedData() {
        if (extras.contains(Extra.CODING)) {
            rig.await("all damage to be mended", () -> findings(CheckOptions.DEFAULT.verifyingData()), List::isEmpty);
        }
    }

    /** Holds the threads between their steps, checks the history so far, and makes an inspection meanwhile. */
    public void checkAtRest(Inspection inspection) throws IOException {
        steps.writeLock().lock();
        try {
            requireNoProblem();
            requireNoViolation();
            inspection.make();
        } finally {
            steps.writeLock().unlock();
        }
    }

    /** Stops the threads, reads everything once more, and checks the whole history. */
    public void finish() throws IOException, InterruptedException {
        stopping = true;
        for (Worker worker : workers) {
            worker.join();
        }
        requireNoProblem();
        for (Workload workload : workloads) {
            workload.audit(nextClient());
        }
        archive.verify();
        if (moves != null) {
            System.out.println(moves.finish());
        }
        if (!extras.isEmpty()) {
            assertThat(findings(CheckOptions.DEFAULT)).as("what fsck finds").isEmpty();
        }
        requireNoViolation();
    }

    @Override
    public void close() {
        stopping = true;
        if (moves != null) {
            moves.close();
        }
    }

    private List<Finding> findings(CheckOptions options) throws IOException {
        List<Finding> findings = new ArrayList<>();
        connections.getFirst().check(options, findings::add);
        return findings;
    }

    private void requireNoViolation() throws IOException {
        assertThat(history.check(rig.folder())).as("violations").isEmpty();
    }

    private void requireNoProblem() {
        if (!problems.isEmpty()) {
            throw problems.element();
        }
    }

    private final class Worker extends Thread {
        private final Step step;
        private final Client client;
        private final long restNanos;
        private volatile long lastSuccessBegan = System.nanoTime();

        Worker(Step step, Client client, int restMillis) {
            this.step = step;
            this.client = client;
            this.restNanos =
                    pace == Pace.FULL ? 0 : Duration.ofMillis(restMillis).toNanos();
        }

        @Override
        public void run() {
            try {
                while (!stopping) {
                    takeStep();
                    LockSupport.parkNanos((long) (2 * restNanos * client.random.nextDouble()));
                }
            } catch (IOException | RuntimeException | AssertionError e) {
                problems.add(new AssertionError("a client found at " + Instant.now() + ": " + e, e));
            }
        }

        /** Where it is, for the message of a wait that fails. */
        @Override
        public String toString() {
            return Arrays.toString(getStackTrace());
        }

        private void takeStep() throws IOException {
            long began = System.nanoTime();
            steps.readLock().lock();
            try {
                step.take(client);
                lastSuccessBegan = began;
            } catch (CairnException e) {
                if (e.code() != ErrorCode.ENOSPC || !(diskIsFull || began - spaceChangedAt < 0)) {
                    throw e;
                }
                refusalsForSpace.incrementAndGet();
            } finally {
                steps.readLock().unlock();
            }
        }
    }
}
