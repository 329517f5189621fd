package io.cairn.node.backup;

import com.google.protobuf.UnsafeByteOperations;
import io.cairn.consensus.Export;
import io.cairn.consensus.GroupHost;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ExportRows;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.StoredRow;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers {@code SERVICE_BACKUP} for one group: one export at a time, on a thread that exists while there is one. */
public final class ExportService implements Handler, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(ExportService.class.getName());
    private static final int PAGE_BYTES = 1 << 20;
    private static final String CHANGING_LEADER = "a Raft group is changing its leader";
    /** After this, the caller is taken to have died. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final int group;
    private final GroupHost host;
    private final Supplier<@Nullable Leadership> leadership;
    private final Standstill standstill;
    private final Executor loop;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("export").daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());
    private @Nullable Export export;
    private @Nullable Future<?> expiry;
    private long id;

    /** Under which the last standstill began. It belongs to the loop. */
    private @Nullable Leadership held;

    public ExportService(
            int group,
            GroupHost host,
            Supplier<@Nullable Leadership> leadership,
            Standstill standstill,
            Executor loop) {
        this.group = group;
        this.host = host;
        this.leadership = leadership;
        this.standstill = standstill;
        this.loop = loop;
        thread.setKeepAliveTime(1, TimeUnit.MINUTES);
        thread.allowCoreThreadTimeOut(true);
        thread.setRemoveOnCancelPolicy(true);
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    @Override
    public void handle(Call call) throws CairnException {
        Audience.ADMINISTRATORS.require(call.caller());
        ExportRows request = call.request(ExportRows.parser());
        switch (request.getStep()) {
            case READ -> aside(call, () -> call.reply(page(request)));
            case HOLD -> {
                held = leading();
                standstill.begin(request.getExport());
                call.reply(RowPage.getDefaultInstance());
            }
            case CUT, CUT_HELD -> {
                Leadership leader = leading();
                aside(call, () -> {
                    try {
                        cut(request.getExport());
                    } catch (IOException | RuntimeException e) {
                        // Clients would otherwise stay paused for as long as the caller tries again.
                        loop.execute(() -> standstill.release(request.getExport()));
                        throw e;
                    }
                    loop.execute(() -> confirm(call, request, leader));
                });
            }
            case UNRECOGNIZED -> call.fail(ErrorCode.MALFORMED, "this node does not know the request");
        }
    }

    private Leadership leading() throws CairnException {
        Leadership leader = leadership.get();
        if (leader == null) {
            throw new CairnException(ErrorCode.UNAVAILABLE, CHANGING_LEADER);
        }
        return leader;
    }

    /** The copy is good if no other member has led meanwhile, and this one heard nothing while it was to stand still. */
    private void confirm(Call call, ExportRows request, Leadership leader) {
        boolean lasted = standstill.release(request.getExport()) && leader.equals(held);
        if (request.getStep() == ExportRows.Step.CUT_HELD && !lasted) {
            call.fail(
                    ErrorCode.UNAVAILABLE,
                    "the shards could not all be copied within %s s, which is as long as clients may be paused"
                            .formatted(Standstill.LIMIT.toSeconds()));
            return;
        }
        leader.commit(leader.begin(), outcome -> {
            if (outcome == Outcome.COMMITTED) {
                call.reply(RowPage.getDefaultInstance());
            } else {
                call.fail(ErrorCode.UNAVAILABLE, CHANGING_LEADER);
            }
        });
    }

    private interface Work {
        void run() throws IOException;
    }

    private void aside(Call call, Work work) {
        thread.execute(() -> {
            try {
                work.run();
            } catch (CairnException refusal) {
                call.fail(refusal.failure());
            } catch (IOException | RuntimeException e) {
                LOG.log(Level.WARNING, "Cannot export group " + group, e);
                release();
                call.fail(ErrorCode.UNAVAILABLE, "the node cannot copy its metadata: " + e.getMessage());
            }
        });
    }

    private RowPage page(ExportRows request) throws IOException {
        Export rows = export;
        if (rows == null || id != request.getExport()) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the node has dropped the copy that it was sending");
        }
        RowPage.Builder page = RowPage.newBuilder().setGroup(group);
        int[] bytes = {0};
        rows.scan(request.getAfter().toByteArray(), (key, value) -> {
            page.addRows(StoredRow.newBuilder()
                    .setKey(UnsafeByteOperations.unsafeWrap(key))
                    .setValue(UnsafeByteOperations.unsafeWrap(value)));
            bytes[0] += key.length + value.length + Long.BYTES;
            return bytes[0] < PAGE_BYTES;
        });
        if (page.getRowsCount() == 0) {
            release();
        } else {
            keep();
        }
        return page.build();
    }

    private void cut(long wanted) throws IOException {
        if (export != null && id != wanted) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "another backup is being taken");
        }
        release();
        id = wanted;
        export = host.export(group);
        Events.BACKUP.info("A backup of " + Seats.describe(group) + " is being taken");
        keep();
    }

    private void keep() {
        if (expiry != null) {
            expiry.cancel(false);
        }
        expiry = thread.schedule(this::release, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void release() {
        Export ended = export;
        export = null;
        try {
            if (ended != null) {
                ended.close();
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "Cannot remove an export; the next one replaces it", e);
        }
    }

    @Override
    public void close() {
        thread.close();
        release();
    }
}
