package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.tree.Linking;
import io.cairn.protocol.wire.Batch;
import io.cairn.protocol.wire.BatchStep;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.NameChange;
import io.cairn.protocol.wire.Rename;
import java.util.List;

/** Takes the steps of a batch in one transaction, each by the rules that it would have as a request. */
final class Batching {
    private static final int MAX_STEPS = 256;

    /** Leaves room for the removal of a file of the largest kind, and for the kept answer. */
    private static final int FULL_BYTES = Transaction.MAX_BYTES / 4;

    private final Scope whole;

    Batching(Scope whole) {
        this.whole = whole;
    }

    MetadataReply.Builder take(Batch batch) throws Refusal {
        whole.caller().requireRoot();
        whole.span().passOwned();
        if (batch.getStepsCount() > MAX_STEPS) {
            throw Refusal.of(EINVAL, "a batch has at most " + MAX_STEPS + " steps");
        }
        // New directories come with claims, whose recalls must not overtake this reply.
        MetadataReply.Builder reply = MetadataReply.newBuilder().setClaim(CLAIM_BUFFER);
        for (BatchStep step : batch.getStepsList()) {
            if (whole.transaction().writtenBytes() >= FULL_BYTES) {
                break;
            }
            whole.changes().madeAt(step.getTime());
            reply.addSteps(take(whole.as(new Caller(whole.caller().identity(), step.getUser())), step));
        }
        return reply;
    }

    private MetadataReply take(Scope scope, BatchStep step) throws Refusal {
        switch (step.getChangeCase()) {
            case CREATE_FILE -> {
                return createFile(scope, step.getCreateFile());
            }
            case MAKE_DIRECTORY -> {
                requireOwned(step.getMakeDirectory().getLocation());
                // Its maker has changes in it already, so the claim is given even if it is to be recalled at once.
                Inode made = linking(scope, step)
                        .makeDirectory(step.getMakeDirectory().toBuilder()
                                .clearParents()
                                .build());
                new Claims(scope.transaction(), scope.guard()).own(made, scope.session());
            }
            case MAKE_SYMLINK -> {
                requireOwned(step.getMakeSymlink().getLocation());
                linking(scope, step).makeSymlink(step.getMakeSymlink());
            }
            case REMOVE -> {
                requireOwned(step.getRemove().getLocation());
                scope.removal().remove(step.getRemove());
            }
            case RENAME -> rename(scope, step.getRename());
            case SET_ATTRIBUTES -> scope.attributeChange().set(step.getSetAttributes());
            case SURRENDER -> scope.claiming().surrender(step.getSurrender());
            case CHANGE_NOT_SET -> throw Refusal.of(EINVAL, "unknown kind of step in a batch");
        }
        return MetadataReply.getDefaultInstance();
    }

    private MetadataReply createFile(Scope scope, CreateFile create) throws Refusal {
        requireOwned(create.getLocation());
        if (create.getIfExists() != CreateFile.IfExists.FAIL) {
            throw Refusal.of(EINVAL, "a batch creates only files that do not exist");
        }
        return scope.issuer().withToken(NameSteps.createFile(scope, create)).build();
    }

    private void rename(Scope scope, Rename rename) throws Refusal {
        requireOwned(rename.getFrom());
        requireOwned(rename.getTo());
        int before = scope.changes().names().size();
        scope.renaming().rename(rename);
        List<NameChange> names = scope.changes().names();
        scope.relayouts().moved(names.subList(before, names.size()));
    }

    private static Linking linking(Scope scope, BatchStep step) throws Refusal {
        scope.books().reservations().spend(scope.transaction(), scope.session(), step.getInode());
        return new Linking(scope.paths(), scope.caller(), scope.editor(), step::getInode);
    }

    /** No quota binds an owned directory, so no step has to be held against one. */
    private void requireOwned(Location location) throws Refusal {
        Inode directory = whole.tree().get(location.getBase());
        if (!Claims.isOwned(directory)
                || Claims.of(directory, whole.session()) != CLAIM_BUFFER
                || PathWalk.contains(location.getPath(), '/')) {
            throw Refusal.of(EINVAL, "a batch changes only names in the directories that its session owns");
        }
    }
}
