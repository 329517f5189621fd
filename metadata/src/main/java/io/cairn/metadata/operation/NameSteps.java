package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_NONE;

import io.cairn.metadata.access.Subtree;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.span.Participant;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.tree.FileCreation;
import io.cairn.metadata.write.Claiming;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.PlanCreate;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.SetPolicy;

/** The operations on names and policies that join several subjects. */
final class NameSteps {
    private NameSteps() {}

    static MetadataReply.Builder open(Scope scope, MetadataRequest request) throws Refusal {
        Open open = request.getOpen();
        Inode file = scope.reads().open(open);
        if (open.hasAfterVersion()) {
            scope.guard().show(file);
            scope.guard().follow(file, open.getAfterVersion());
        }
        Interest want = request.getWant();
        if (request.getHolder() == 0
                || want == INTEREST_NONE
                || !scope.grantor().hasLease()) {
            return scope.guard().show(file).fullReply();
        }
        boolean insist = open.getInsist() && want == INTEREST_CACHE;
        scope.grantor().requireRoom(file);
        scope.guard().require(insist ? Need.INSIST : Need.READ, file);
        MetadataReply.Builder reply = file.fullReply();
        scope.grantor().grantOpened(file, want, insist, reply);
        return reply;
    }

    static MetadataReply.Builder planCreate(Scope scope, PlanCreate request) throws Refusal {
        return MetadataReply.newBuilder()
                .setLayout(scope.creation(request.getCreate()).plan(scope.policies(), scope.ledger()));
    }

    static MetadataReply.Builder createFile(Scope scope, CreateFile request) throws Refusal {
        Books books = scope.books();
        FileCreation.ContentSource source = request.hasContent()
                ? _ -> books.reservations().attach(scope.transaction(), scope.session(), request.getContent())
                : directory -> Contents.empty(
                        books.ids().next(scope.transaction()), scope.policies().layoutIn(directory));
        Inode file = scope.creation(request).create(scope.editor(), source);
        if (request.hasContent()) {
            scope.relayouts().arrived(file);
        }
        Claiming claiming = scope.claiming();
        if (!scope.changes().isNew(file)) {
            return claiming.describe(scope.guard().show(file));
        }
        MetadataReply.Builder reply =
                claiming.describe(request.getWantBuffer() ? claiming.bufferNew(file, request.getRecoverTail()) : file);
        return request.getWantDirectory() ? tryBuffer(scope, scope.tree().parentOf(file), reply) : reply;
    }

    static MetadataReply.Builder makeDirectory(Scope scope, MakeDirectory request) throws Refusal {
        Inode directory = scope.linking().makeDirectory(request);
        if (scope.reach().subtree().isPassage(directory)) {
            return Subtree.describe(directory);
        }
        MetadataReply.Builder reply = scope.show(directory);
        return request.getWantBuffer() && scope.changes().isNew(directory) ? tryBuffer(scope, directory, reply) : reply;
    }

    static MetadataReply.Builder setPolicy(Scope scope, SetPolicy request) throws Refusal {
        Policy policy = scope.policies().set(scope.caller(), scope.editor(), request);
        scope.guard().requireUnclaimed(new Claims(scope.transaction(), scope.guard()).directories());
        Participant.requireUnbuffered(scope.span());
        Inode directory = scope.paths().find(request.getLocation(), true);
        if (request.getPolicy().getPin() != 0) {
            MoveSteps.pinned(scope, directory);
        }
        if (request.getPolicy().getQuotaBytes() > 0) {
            SpaceSteps.recallRoom(scope, directory);
        }
        if (request.getPolicy().hasQuotaBytes() || request.getPolicy().hasMaxFiles()) {
            SpaceSteps.forgetAllowances(scope, directory);
        }
        scope.ledger().rulesChanged();
        scope.relayouts().policySet(directory, request);
        return MetadataReply.newBuilder().setPolicy(policy);
    }

    private static MetadataReply.Builder tryBuffer(Scope scope, Inode directory, MetadataReply.Builder reply)
            throws Refusal {
        // Under a quota, a create must be refused before it returns.
        return !scope.ledger().rulesOf(directory.number()).hasQuota()
                        && scope.claiming().tryBuffer(directory)
                ? reply.setDirectoryLayout(scope.policies().layoutIn(directory))
                : reply;
    }
}
