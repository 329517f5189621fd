package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The tickets of the handles that may write one file. */
final class Tickets {
    private final Set<Ticket> all = new HashSet<>();

    void admit(Ticket ticket) {
        all.add(ticket);
    }

    void dismiss(Ticket ticket) {
        all.remove(ticket);
    }

    boolean areSeveral() {
        return all.size() > 1;
    }

    CompletableFuture<Void> check() {
        return Futures.all(all.stream().map(Ticket::check).toList());
    }

    /** They take no further write. What was written until then is still committed. */
    void fail(CairnException cause) {
        all.forEach(ticket -> ticket.fail(cause));
    }
}
