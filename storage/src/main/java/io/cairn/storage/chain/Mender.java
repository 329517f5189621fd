package io.cairn.storage.chain;

import io.cairn.protocol.wire.Checked;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ObjectRange;
import io.cairn.protocol.wire.QueryResult;
import io.cairn.protocol.wire.ReadObject;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ranges that a serving member has been asked to verify and mend. It works on one chunk at a time. */
final class Mender {
    private static final int MAX_JOBS = 256;

    private record Job(Chunk first, long end, Consumer<Checked> onDone, Runnable onStopped) {}

    private final Term term;
    private final Queue<Job> jobs = new ArrayDeque<>();
    private @Nullable Mending mending;

    Mender(Term term) {
        this.term = term;
    }

    /** Takes a client's report, or its wish to have a range checked. */
    void serve(ReadObject range, Request request) {
        Chunk first = Chunk.containing(Names.id(term.copy.id, range.getObject()), range.getOffset());
        add(new Job(
                first,
                (long) range.getOffset() + range.getLength(),
                checked -> request.reply(checked, List.of()),
                () -> request.fail(ErrorCode.UNAVAILABLE, "the disk is busy, or the group's chain has changed")));
    }

    /** Looks into a range that a peer could not be given. */
    void suspect(ObjectRange range) {
        Chunk first = Chunk.containing(Names.id(term.copy.id, range.getObject()), range.getOffset());
        add(new Job(first, (long) range.getOffset() + range.getLength(), _ -> {}, () -> {}));
    }

    /** One of the callbacks runs, perhaps before this returns. */
    void check(Chunk chunk, Runnable onDone, Runnable onStopped) {
        add(new Job(chunk, chunk.next().offset(), _ -> onDone.run(), onStopped));
    }

    void receive(QueryResult result, ByteBuf payload) {
        if (mending != null) {
            mending.receive(result, payload);
        }
    }

    void tick() {
        if (mending != null) {
            mending.tick();
        }
    }

    void stop() {
        mending = null;
        while (!jobs.isEmpty()) {
            jobs.remove().onStopped().run();
        }
    }

    private void add(Job job) {
        if (jobs.size() >= MAX_JOBS) {
            job.onStopped().run();
            return;
        }
        jobs.add(job);
        startIfIdle();
    }

    private void startIfIdle() {
        if (mending == null && !jobs.isEmpty()) {
            work(jobs.element().first(), Checked.newBuilder());
        }
    }

    private void work(Chunk chunk, Checked.Builder total) {
        mending = new Mending(term, chunk, checked -> {
            total.setMendedBlocks(total.getMendedBlocks() + checked.getMendedBlocks())
                    .addAllDamagedBlocks(checked.getDamagedBlocksList());
            if (chunk.next().offset() < jobs.element().end()) {
                later(() -> work(chunk.next(), total));
                return;
            }
            mending = null;
            jobs.remove().onDone().accept(total.build());
            later(this::startIfIdle);
        });
        mending.verify();
    }

    /** A chunk that is not there is done at once, so a long queue of them would overflow the stack. */
    private void later(Runnable step) {
        term.host.loop.execute(term.ifCurrent(step));
    }
}
