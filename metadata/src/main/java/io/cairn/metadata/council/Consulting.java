package io.cairn.metadata.council;

import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.metadata.consult.Council;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.errand.Jobs;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.operation.RelayoutSteps;
import io.cairn.metadata.relayout.RelayoutMoves;
import io.cairn.metadata.relayout.RelayoutQueue;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.snapshot.Clearance;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.space.Treasury;
import io.cairn.metadata.span.Line;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Revoke;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** One term's part in what concerns all shards: it answers their questions, and puts this shard's to them. */
public final class Consulting implements Council {
    /** As long as another shard is waited for. */
    private static final long TIME_OUT = Duration.ofMillis(1500).toNanos();

    private final Books books;
    private final Line line;
    private final Loop loop;
    private final long term;
    private final LongFunction<CompletableFuture<?>> voidTokens;
    private final Jobs jobs;
    private final Postman postman;
    private final Settling settling;
    private final Treasury treasury;
    private final Cutting cutting;
    private final SpreadCopying copying;

    /** @param voidTokens has the storage nodes void the writers' tokens from before an id */
    public Consulting(
            Books books, Jobs jobs, Line line, Loop loop, long term, LongFunction<CompletableFuture<?>> voidTokens) {

        this.books = books;
        this.line = line;
        this.loop = loop;
        this.term = term;
        this.voidTokens = voidTokens;
        this.jobs = jobs;
        this.postman = new Postman(books, jobs, this);
        this.settling = new Settling(books, jobs, this, postman);
        this.treasury = new Treasury(this, term, this::exactRecord);
        this.cutting = new Cutting(books, jobs, this, settling, loop);
        this.copying = new SpreadCopying(books, jobs, this, loop);
    }

    @Override
    public int shard() {
        return books.links().shard();
    }

    @Override
    public int shardCount() {
        return books.links().shardCount();
    }

    @Override
    public CompletableFuture<Finding> ask(int shard, Question.Builder question) {
        CompletableFuture<Finding> finding = new CompletableFuture<>();
        Consumer<Answer> respond = answer -> {
            if (answer.hasReply()) {
                finding.complete(Questions.findingOf(answer.getReply()));
            } else {
                finding.completeExceptionally(new Refusal(
                        answer.getFailure().getCode(), answer.getFailure().getMessage()));
            }
        };
        line.call(shard, Questions.request(question), respond);
        return finding;
    }

    @Override
    public CompletableFuture<?> pause(long nanos) {
        CompletableFuture<?> over = new CompletableFuture<>();
        line.after(Duration.ofNanos(nanos), () -> over.complete(null));
        return over;
    }

    public void serve(MetadataRequest request, Consumer<Answer> respond) {
        CompletableFuture<Finding.Builder> finding;
        try {
            finding = answer(Question.parseFrom(request.getConsult()));
        } catch (InvalidProtocolBufferException _) {
            finding = unknown();
        }
        respondWith(
                finding.thenApply(found -> Answer.newBuilder()
                        .setReply(MetadataReply.newBuilder()
                                .setConsult(found.setShards(shardCount())
                                        .setTerm(term)
                                        .build()
                                        .toByteString()))
                        .build()),
                respond);
    }

    /** Holds a snapshot's answer back until it has its name, and every shard's older tokens are void. */
    public Request announcing(Request request) {
        Consumer<Answer> respond = answer -> announce(request.message().getId(), answer, request.respond());
        return new Request(request.identity(), request.message(), respond, request.span());
    }

    private void announce(RequestId request, Answer answer, Consumer<Answer> respond) {
        long snapshot = answer.getReply().getAttributes().getInode();
        if (answer.hasFailure()) {
            if (answer.getFailure().getCode() != ErrorCode.WAITING) {
                var _ = cutting.answered(request, snapshot);
            }
            respond.accept(answer);
        } else if (books.links().isAlone()) {
            var _ = voidTokensBefore(snapshot).thenRun(() -> respond.accept(answer));
        } else {
            respondWith(
                    cutting.answered(request, snapshot)
                            .thenCompose(_ -> askAll(Question.newBuilder().setVoidTokens(true)))
                            .thenApply(_ -> answer),
                    respond);
        }
    }

    private CompletableFuture<Long> voidTokensBefore(long id) {
        return voidTokens.apply(id).handleAsync((_, _) -> id, loop);
    }

    /** Called each second. */
    public void tick() {
        if (!books.links().isAlone()) {
            settling.tick();
            cutting.resume();
        }
    }

    /** Called after each event. */
    public void resume() {
        copying.resume();
    }

    public void end() {
        copying.end();
    }

    private CompletableFuture<Finding.Builder> answer(Question q) {
        Copies copies = books.copies();
        return switch (q.getSubjectCase()) {
            case DELIVER -> run(scope -> Postman.receive(scope, q.getDeliver()));
            case FLUSH -> settling.flush();
            case SETTLE -> done(settling.settle());
            // The job shows that no later leader had counted anew by then.
            case ALLOT ->
                treasury.allot(q.getAllot())
                        .thenCompose(allowance -> jobs.call(_ -> finding().setAllowance(allowance)));
            case REVOKE -> jobs.call(_ -> revoke(q.getRevoke()));
            case REST -> cutting.rest(q.getRest());
            case CUT -> cutting.cut(q.getCut()).thenApply(finding()::setSnapshot);
            case WATCH -> cutting.watch(q.getWatch());
            case AWAIT_RELEASE -> done(cutting.awaitRelease(q.getAwaitRelease()));
            case CLEAR ->
                run(scope -> Clearance.afresh(
                                scope.span(), copies.watchlist(), q.getClear().getPass())
                        .require(q.getClear()));
            case FILL -> done(copying.fill(Place.fromBytes(q.getFill().toByteArray())));
            case CLONE ->
                jobs.call(scope ->
                        finding().addAllClones(copies.cloning(scope.span()).cloneSome(q.getClone())));
            case MIRROR -> run(scope -> copies.cloning(scope.span()).mirror(q.getMirror()));
            case COMPLETE ->
                done(jobs.repeat(scope -> copies.cloning(scope.span()).complete(q.getComplete())));
            case LIST_BUSY -> jobs.call(_ -> finding().addAllBusy(copies.busy()));
            case VOID_TOKENS ->
                done(jobs.call(scope -> books.ids().next(scope.transaction())).thenCompose(this::voidTokensBefore));
            // A task that is in the mail as the counts are taken is there for the next round to see.
            case PROGRESS ->
                jobs.call(scope -> finding().setRelayout(RelayoutSteps.ownProgress(scope, q.getProgress())))
                        .thenCompose(finding -> postman.deliverAll().thenApply(_ -> finding));
            case SWAP -> run(scope -> new RelayoutMoves(scope.relayoutSite(), q.getSwap()).swapOwn());
            case AT_WORK ->
                jobs.call(scope -> finding().setYes(new RelayoutQueue(scope.transaction()).isAtWork(q.getAtWork())));
            case SEARCHING ->
                jobs.call(_ -> finding().setYes(books.relayoutNotes().hasSearchedOfLate()));
            case SUBJECT_NOT_SET -> unknown();
        };
    }

    private Finding.Builder revoke(Revoke revoke) throws Refusal {
        if (books.copies().watchlist().holdsUnnamed()) {
            throw Jobs.busy(); // The snapshot has used an allowance, and is in no totals yet.
        }
        books.space().allowances().revoke(revoke);
        if (!revoke.hasCount()) {
            treasury.forget(revoke.getQuota());
        }
        return finding().setPromised(books.space().promises().toAll(revoke.getQuota()));
    }

    private CompletableFuture<EntryRecord> exactRecord(long directory) {
        return settling.settle()
                .thenCompose(_ -> jobs.call(scope -> {
                    scope.span().requireInodes(List.of(directory), Unit.Grip.PEEK);
                    return scope.tree().referenced(directory).stored();
                }));
    }

    /** Whatever goes wrong on the way is for the asker to try again. */
    private void respondWith(CompletableFuture<Answer> answer, Consumer<Answer> respond) {
        Loop.Timer timer = loop.after(TIME_OUT, () -> answer.completeExceptionally(Jobs.busy()));
        var _ = answer.whenComplete((given, thrown) -> {
            timer.cancel();
            respond.accept(thrown == null ? given : failureOf(thrown));
        });
    }

    private static Answer failureOf(Throwable thrown) {
        Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        return switch (cause) {
            case RuntimeException bug -> Refusal.unexpected(bug).answer();
            case Refusal refusal when refusal.code() == ErrorCode.MALFORMED -> refusal.answer();
            case null, default -> Jobs.busy().answer();
        };
    }

    private CompletableFuture<Finding.Builder> run(Job job) {
        return done(jobs.run(job));
    }

    private static CompletableFuture<Finding.Builder> done(CompletableFuture<?> work) {
        return work.thenApply(_ -> finding());
    }

    private static Finding.Builder finding() {
        return Finding.newBuilder();
    }

    private static CompletableFuture<Finding.Builder> unknown() {
        return CompletableFuture.failedFuture(new Refusal(
                ErrorCode.MALFORMED, "unknown question from another shard. Check that all nodes run the same Cairn."));
    }
}
