package io.cairn.node.backup;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps from a shard all that it is told, for a moment. If every shard stands still from before the first is copied
 * until its own copy is made, no copy shows the effect of a message whose sending another copy lacks. The copies are then
 * what a crash of all shards could have left. It is confined to the shard's loop.
 */
public final class Standstill {
    /** Well within what calls may be paused for. */
    static final Duration LIMIT = Duration.ofSeconds(3);

    private static final int MAX_WAITING = 16_384;

    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private final ScheduledExecutorService loop;
    private @Nullable Future<?> expiry;
    private long holder;

    public Standstill(ScheduledExecutorService loop) {
        this.loop = loop;
    }

    /** For a handler whose calls have no payload. */
    public Handler guard(Handler handler) {
        return call -> {
            if (expiry == null) {
                handler.handle(call);
            } else {
                pass(() -> handleLate(handler, call));
            }
        };
    }

    /** Runs the task now, or when the standstill ends. */
    public void pass(Runnable task) {
        if (expiry == null) {
            task.run();
            return;
        }
        waiting.add(task);
        if (waiting.size() >= MAX_WAITING) {
            end();
        }
    }

    /** Takes the place of an earlier standstill, whose waiting messages pass first. */
    void begin(long export) {
        end();
        holder = export;
        expiry = loop.schedule(this::end, LIMIT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Returns whether the standstill that began for this export has lasted until now. */
    boolean release(long export) {
        boolean lasted = expiry != null && holder == export;
        if (lasted) {
            end();
        }
        return lasted;
    }

    private void end() {
        if (expiry != null) {
            expiry.cancel(false);
            expiry = null;
        }
        while (!waiting.isEmpty()) {
            waiting.remove().run();
        }
    }

    private static void handleLate(Handler handler, Call call) {
        try {
            handler.handle(call);
        } catch (CairnException | RuntimeException e) {
            call.fail(CairnException.from(e).failure());
        }
    }
}
