package io.cairn.metadata.session;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.function.Consumer;

/** A request apart from its connection. {@code respond} is called once. */
public record Request(Identity identity, MetadataRequest message, Consumer<Answer> respond, Span span) {
    public Request(Identity identity, MetadataRequest message, Consumer<Answer> respond) {
        this(identity, message, respond, Span.NONE);
    }

    public Caller caller() {
        return Caller.of(identity, message);
    }
}
