package io.cairn.metadata.consult;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.metadata.span.Detour;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Asks from within a try. The try ends, and the next one is given the finding. */
public final class Questions {
    private Questions() {}

    public static Finding ask(SpanningTransaction span, int shard, Question.Builder question) {
        return findingOf(span.consult(List.of(shard), request(question)).getFirst());
    }

    public static Finding askSelf(SpanningTransaction span, Question.Builder question) {
        return ask(span, span.shard(), question);
    }

    /** That includes the shards which only others know of yet. */
    public static List<Finding> askAll(SpanningTransaction span, Question.Builder question) {
        List<Finding> findings = new ArrayList<>();
        for (int count = span.shardCount(); findings.size() < count; ) {
            List<Integer> shards =
                    IntStream.rangeClosed(findings.size() + 1, count).boxed().toList();
            span.consult(shards, request(question)).forEach(reply -> findings.add(findingOf(reply)));
            count = findings.stream().mapToInt(Finding::getShards).max().orElse(0);
        }
        return findings;
    }

    /** What a try that has met an unfilled part of a snapshot over several shards must wait for. */
    public static Detour toFill(int shard, Place place) {
        return new Detour.Consult(shard, request(Question.newBuilder().setFill(ByteString.copyFrom(place.toBytes()))));
    }

    public static MetadataRequest request(Question.Builder question) {
        return MetadataRequest.newBuilder()
                .setConsult(question.build().toByteString())
                .build();
    }

    public static Finding findingOf(MetadataReply reply) {
        try {
            return Finding.parseFrom(reply.getConsult());
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException("cannot decode another shard's finding", e);
        }
    }
}
