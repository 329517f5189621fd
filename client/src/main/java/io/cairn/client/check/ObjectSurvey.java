package io.cairn.client.check;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Replicas;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Asks about the objects that files must have, a bounded number at a time, and hands on the answers in order. */
public final class ObjectSurvey {
    private static final int IN_FLIGHT = 64;
    private static final int IN_FLIGHT_WHEN_VERIFYING = 8;

    /** Takes the answers, on the thread that calls {@link #run}. */
    public interface Receiver {
        void accept(SurveyedObject object) throws IOException;
    }

    private final Cluster cluster;
    private final boolean verify;
    private final Predicate<ObjectId> wanted;

    /** @param verify whether replicas verify their checksums too, and mend what they can */
    public ObjectSurvey(Cluster cluster, boolean verify, Predicate<ObjectId> wanted) {
        this.cluster = cluster;
        this.verify = verify;
        this.wanted = wanted;
    }

    public void run(List<ScannedInode> files, Receiver receiver) throws IOException {
        // A group with no replica is not asked, so nothing else would show that the map is out of date.
        Futures.await(cluster.fetchMap());
        Queue<CompletableFuture<SurveyedObject>> asked = new ArrayDeque<>();
        for (ScannedInode file : files) {
            for (Range range : file.getContent().getWrittenList()) {
                for (long index = range.getStart(); index < range.getEnd(); index++) {
                    ObjectId id = Generations.shown(file.getContent(), index);
                    if (Code.stored(id).stream().anyMatch(wanted)) {
                        asked.add(ask(file, id));
                    }
                    if (asked.size() == (verify ? IN_FLIGHT_WHEN_VERIFYING : IN_FLIGHT)) {
                        receiver.accept(Futures.await(asked.remove()));
                    }
                }
            }
        }
        while (!asked.isEmpty()) {
            receiver.accept(Futures.await(asked.remove()));
        }
    }

    private CompletableFuture<SurveyedObject> ask(ScannedInode file, ObjectId id) {
        int verified = verify ? SurveyedObject.storedLengthOf(file, id) : 0;
        List<CompletableFuture<Replicas.Survey>> surveys = Code.stored(id).stream()
                .map(part -> cluster.replicas().survey(part, verified))
                .toList();
        return Futures.results(surveys).thenApply(all -> new SurveyedObject(file, id, all));
    }
}
