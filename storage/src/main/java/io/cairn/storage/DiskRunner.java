package io.cairn.storage;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.chain.DiskOutbox;
import io.cairn.storage.chain.DiskService;
import io.cairn.storage.chain.Incident;
import io.cairn.storage.chain.Request;
import io.cairn.storage.chain.Self;
import io.cairn.storage.chain.Timing;
import io.cairn.storage.chain.Vitals;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.disk.DiskObjectStore;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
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
    private final Loop loop;
    private final ObjectStore store;
    private final DiskService service;
    private final long device;
    private Consumer<ChainEvent> events = _ -> {};

    DiskRunner(
            Self self,
            Path directory,
            Server server,
            Credential credential,
            ManagerLink manager,
            Consumer<Exception> onFailure)
            throws IOException {
        this.directory = directory;
        this.server = server;
        this.manager = manager;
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

    CompletableFuture<List<ObjectId>> list(GroupId group, @Nullable ObjectId after, int limit) {
        return CompletableFuture.supplyAsync(
                () -> store.list(group.pool(), group.firstHash(), group.lastHash(), after, limit).stream()
                        .map(ListedObject::id)
                        .toList(),
                loop);
    }

    DiskReport report() {
        return vitals().report().toBuilder().setDevice(device).build();
    }

    Vitals vitals() {
        return service.vitals();
    }

    void update(ClusterMap map) {
        loop.execute(() -> service.update(map));
    }

    @Override
    public void close() {
        loop.execute(service::stop);
        server.withdraw(Service.SERVICE_STORAGE, vitals().report().getId());
        loop.close();
        store.close();
    }

    private void handle(Call call) throws CairnException {
        StorageRequest message = call.request(StorageRequest.parser());
        if (message.hasChain()) {
            call.requireNode();
        }
        try {
            service.handle(message, new CallRequest(call));
        } catch (UncheckedIOException e) {
            call.fail(ErrorCode.UNAVAILABLE, "the disk at " + directory + " has failed");
            fail(e);
        }
    }

    private void fail(Exception cause) {
        LOG.error("The disk at {} is out of service. Check the device.", directory, cause);
        service.stop();
        onFailure.accept(cause);
    }

    private record CallRequest(Call call) implements Request {
        @Override
        public ByteBuf payload() {
            return call.payload();
        }

        @Override
        public void reply(MessageLite message, List<? extends ReferenceCounted> payload) {
            call.reply(message, payload);
        }

        @Override
        public void fail(Failure failure) {
            call.fail(failure);
        }
    }

    private final class Outbox implements DiskOutbox {
        @Override
        public void send(Node node, long disk, StorageRequest notice, List<ByteBuf> payload) {
            loop.dialer.send(Endpoint.of(node, Service.SERVICE_STORAGE, disk), notice, payload);
        }

        @Override
        public void tell(ChainEvent event) {
            events.accept(event);
        }

        @Override
        public void wantMap(long epoch) {
            manager.wantMap(epoch);
        }

        @Override
        public void note(Incident incident, GroupId group) {
            if (incident == Incident.SOURCE_DAMAGED || incident == Incident.COPY_UNFIT) {
                LOG.warn("Group {} on {}: {}", group, directory, incident);
            } else {
                LOG.debug("Group {} on {}: {}", group, directory, incident);
            }
        }
    }
}
