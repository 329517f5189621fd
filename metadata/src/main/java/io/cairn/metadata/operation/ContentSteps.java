package io.cairn.metadata.operation;

import io.cairn.metadata.content.Reservations;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.write.Claiming;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.Acquire;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.FinishRecovery;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.RenewReserved;
import io.cairn.protocol.wire.ReserveContent;

/** The operations on content, and the chores that they leave, that join several subjects. */
final class ContentSteps {
    private ContentSteps() {}

    static MetadataReply.Builder reserve(Scope scope, ReserveContent request) throws Refusal {
        Range reserved = scope.books().reservations().reserve(scope.transaction(), scope.session(), request);
        return scope.issuer().forReserved(reserved).setReserved(reserved);
    }

    static MetadataReply.Builder renewReserved(Scope scope, RenewReserved request) {
        Range held = Reservations.heldFrom(scope.transaction(), scope.session(), request.getContent());
        return held.getStart() == held.getEnd()
                ? MetadataReply.newBuilder()
                : scope.issuer().forReserved(held);
    }

    static void abandon(Scope scope, AbandonContent request) throws Refusal {
        scope.books().reservations().abandon(scope.transaction(), scope.session(), request.getContent());
    }

    static MetadataReply.Builder grant(Scope scope, GrantObjects request) throws Refusal {
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        if (request.hasInode()) {
            return reply.setContent(scope.writing()
                    .grant(request.getInode(), request.getObjects())
                    .content());
        }
        scope.books()
                .reservations()
                .grant(scope.transaction(), scope.session(), request.getReservedContent(), request.getObjects());
        return reply;
    }

    static MetadataReply.Builder acquire(Scope scope, Acquire request) throws Refusal {
        Claiming claiming = scope.claiming();
        return claiming.describe(claiming.acquire(request));
    }

    static MetadataReply.Builder commit(Scope scope, CommitWrites request) throws Refusal {
        Claiming claiming = scope.claiming();
        return claiming.describe(claiming.commit(request));
    }

    static MetadataReply.Builder truncate(Scope scope, BeginTruncate request) throws Refusal {
        Inode file = scope.truncation()
                .begin(scope.paths(), scope.caller(), scope.books().cuts(), scope.session(), request);
        return scope.guard().show(scope.claiming().withdrawPromise(file)).fullReply();
    }

    static MetadataReply.Builder getChores(Scope scope, GetChores request) throws Refusal {
        Chores.Builder chores = scope.books().chores().offer(scope.transaction(), request.getLimit());
        return MetadataReply.newBuilder()
                .setChores(chores.addAllRecoveries(scope.recovering().offer(request.getLimit())));
    }

    static void finishPurge(Scope scope, FinishPurge request) throws Refusal {
        scope.books().chores().finishPurges(scope.transaction(), request.getTicketsList());
    }

    static void finishRecovery(Scope scope, FinishRecovery request) throws Refusal {
        scope.recovering().finish(request);
    }
}
