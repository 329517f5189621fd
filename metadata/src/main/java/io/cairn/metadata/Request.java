package io.cairn.metadata;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.function.Consumer;

/** A request apart from its connection. {@code respond} is called once. */
record Request(Identity identity, MetadataRequest message, Consumer<Answer> respond) {
    Caller caller() {
        return Caller.of(identity, message);
    }
}
