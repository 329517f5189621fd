package io.cairn.metadata;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.function.Consumer;

/** A request apart from its connection. {@code respond} is called once. */
record Request(Identity identity, MetadataRequest message, Consumer<Answer> respond, Span span) {
    Request(Identity identity, MetadataRequest message, Consumer<Answer> respond) {
        this(identity, message, respond, Span.NONE);
    }

    Caller caller() {
        return Caller.of(identity, message);
    }
}
