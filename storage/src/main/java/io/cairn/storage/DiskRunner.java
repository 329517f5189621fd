package io.cairn.storage;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.watch.Recorder;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ReplicaState;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.access.Door;
import io.cairn.storage.access.TrimmedRead;
import io.cairn.storage.chain.DiskOutbox;
import io.cairn.storage.chain.DiskService;
import io.cairn.storage.chain.Incident;
import io.cairn.storage.chain.Request;
import io.cairn.storage.chain.Self;
import io.cairn.storage.chain.Timing;
import io.cairn.storage.chain.Vitals;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.disk.DiskObjectStore;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one disk: its store, its {@link DiskService} and its connections all share one thread. */
final class DiskRunner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DiskRunner.class);

    private final Path directory;
    private final Server server;
    private final ManagerLink manager;
    private final Consumer<Exception> onFailure;
    private final String nodeName;
    private final Loop loop;
    private final ObjectStore store;
    private final DiskService service;
    private final Door door;
    private final long device;
    private Node ownEntry = Node.getDefaultInstance();
    private final Recorder recorder;
    private final Consumer<ClusterMap> maps;
    private Consumer<ChainEvent> events = _ -> {};
    private @Nullable Errands errands;

    DiskRunner(
            Self self,
            Path directory,
            Server server,
            Credential credential,
            Tokens tokens,
            ManagerLink manager,
            Consumer<Exception> onFailure)
            throws IOException {
        this.directory = directory;
        this.nodeName = self.name;
        this.server = server;
        this.manager = manager;
        this.door = new Door(tokens);
        this.onFailure = onFailure;
        this.loop = new Loop("disk", credential);
        // The loop waits, so that the store is this thread's alone and no callback finds the runner half built.
        CompletableFuture<Boolean> built = new CompletableFuture<>();
        loop.execute(built::join);
        ObjectStore opened = null;
        try {
            opened = DiskObjectStore.open(directory, loop.events, this::fail);
            this.store = opened;
            this.device = (Long) Files.getAttribute(directory, "unix:dev");
            this.service = new DiskService(self, directory.toString(), store, loop, new Outbox());
        } catch (IOException | UncheckedIOException e) {
            if (opened != null) {
                opened.close();
            }
            built.complete(false);
            loop.close();
            throw new IOException(e.getMessage(), e);
        }
        this.recorder = server.recorders().open("the disk " + directory, loop.events);
        this.maps = loop.latestOnly(this::follow);
        built.complete(true);
    }

    /** @param listener is told each event, on the disk's thread */
    void start(Consumer<ChainEvent> listener) {
        loop.execute(() -> events = listener);
        server.serve(Service.SERVICE_STORAGE, vitals().report().getId(), loop.events, this::handle);
        loop.repeat(Timing.DISK_TICK, service::tick);
    }

    void startScrub(Duration delay, Duration rest) {
        loop.execute(() -> service.startScrub(delay, rest));
    }

    void take(Errands given) {
        loop.execute(() -> errands = given);
    }

    List<ObjectId> unmended() {
        return service.unmended();
    }

    CompletableFuture<List<ObjectId>> list(GroupId group, @Nullable ObjectId after, int limit) {
        return CompletableFuture.supplyAsync(
                () -> store.list(group.pool(), group.firstHash(), group.lastHash(), after, limit).stream()
                        .map(ListedObject::id)
                        .toList(),
                loop);
    }

    CompletableFuture<Map<Long, ReplicaState>> replicas() {
        return CompletableFuture.supplyAsync(service::states, loop);
    }

    CompletableFuture<Map<ObjectId, ObjectStat>> stat(List<ObjectId> objects) {
        return CompletableFuture.supplyAsync(
                () -> {
                    Map<ObjectId, ObjectStat> found = new HashMap<>();
                    objects.forEach(object -> found.compute(object, (_, _) -> store.stat(object)));
                    return found;
                },
                loop);
    }

    DiskReport report() {
        return vitals().report().toBuilder().setDevice(device).build();
    }

    Vitals vitals() {
        return service.vitals();
    }

    /** A disk may hang for months, and must not gather all the maps of that time. */
    void update(ClusterMap map) {
        maps.accept(map);
    }

    @Override
    public void close() {
        loop.execute(service::stop);
        server.withdraw(Service.SERVICE_STORAGE, vitals().report().getId());
        loop.close();
        store.close();
    }

    private void follow(ClusterMap map) {
        ownEntry = map.nodes().getOrDefault(nodeName, ownEntry);
        service.update(map);
    }

    private void handle(Call call) throws CairnException {
        StorageRequest message = call.request(StorageRequest.parser());
        long visibleEnd = door.check(call.caller(), message);
        Span span = Tracing.begin(
                recorder, call.caller().getName(), message, call.payload().readableBytes());
        Request request = TrimmedRead.of(new CallRequest(call, span), visibleEnd);
        try {
            if (!Errands.include(message)) {
                service.handle(message, request);
            } else if (errands != null) {
                errands.run(message, request, loop);
            } else {
                throw new CairnException(ErrorCode.UNAVAILABLE, "the node is starting");
            }
        } catch (UncheckedIOException e) {
            call.fail(ErrorCode.UNAVAILABLE, "the disk at " + directory + " has failed");
            fail(e);
        } catch (CairnException | RuntimeException e) {
            span.refused(CairnException.from(e).code());
            throw e;
        }
    }

    private void fail(Exception cause) {
        LOG.error("The disk at {} is out of service. Check the device.", directory, cause);
        Events.DISK.error("The disk at " + directory + " is out of service: " + cause.getMessage());
        recorder.close();
        service.stop();
        onFailure.accept(cause);
    }

    private record CallRequest(Call call, Span span) implements Request {
        @Override
        public long trace() {
            return span.id();
        }

        @Override
        public ByteBuf payload() {
            return call.payload();
        }

        @Override
        public void reply(MessageLite message, List<? extends ReferenceCounted> payload) {
            span.succeeded();
            call.reply(message, payload);
        }

        @Override
        public void fail(Failure failure) {
            span.refused(failure.getCode());
            call.fail(failure);
        }
    }

    private final class Outbox implements DiskOutbox {
        @Override
        public void send(Node node, long disk, StorageRequest notice, List<ByteBuf> payload) {
            loop.dialer.send(Endpoint.between(ownEntry, node, Service.SERVICE_STORAGE, disk), notice, payload);
        }

        @Override
        public void tell(ChainEvent event) {
            events.accept(event);
        }

        @Override
        public Span trace(Forward forward, boolean tail, int bytes) {
            return Tracing.beginBehindHead(recorder, forward, tail, bytes);
        }

        @Override
        public void wantMap(long epoch) {
            manager.wantMap(epoch);
        }

        @Override
        public void note(Incident incident, GroupId group) {
            if (incident == Incident.SOURCE_DAMAGED || incident == Incident.COPY_UNFIT) {
                Events.DAMAGE.warn(
                        incident == Incident.COPY_UNFIT
                                ? "The copy of placement group " + group + " on " + directory
                                        + " cannot be used, and is made anew"
                                : "A repair of placement group " + group + " on " + directory
                                        + " found its source damaged");
            } else {
                LOG.debug("Group {} on {}: {}", group, directory, incident);
            }
        }
    }
}
