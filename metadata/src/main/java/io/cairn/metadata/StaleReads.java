package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.EIO;

import io.cairn.consensus.Group;
import io.cairn.metadata.session.Issuer;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.span.StaleView;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.tree.Reads;
import io.cairn.protocol.wire.Referral;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers the reads that may be old, on any member, from what that has applied. */
final class StaleReads {
    private final MetadataShard.Settings settings;
    private final Group group;
    private final Supplier<Answer> notLeader;

    StaleReads(MetadataShard.Settings settings, Group group, Supplier<Answer> notLeader) {
        this.settings = settings;
        this.group = group;
        this.notLeader = notLeader;
    }

    /** Null if only a leader can answer. */
    @Nullable
    Answer answer(Request request) {
        StaleView applied = new StaleView(settings.id(), group.staleReader());
        try {
            if (!Tables.isFormatted(applied)) {
                return notLeader.get();
            }
            Issuer issuer = new Issuer(settings.tokens(), applied, new Ids(settings.id()), request, 0);
            Reads reads = new Reads(new Tree(applied), issuer.reach(), applied);
            return Answer.newBuilder()
                    .setReply(issuer.withToken(reads.answer(request.message())))
                    .build();
        } catch (Refusal refusal) {
            // These reads are not one snapshot, so a rename that is applied between two looks like damage.
            return refusal.code() == EIO ? notLeader.get() : refusal.answer();
        } catch (Unfilled _) {
            return null;
        } catch (StaleView.Beyond beyond) {
            return beyond.shard() == 0 || request.message().getDecideHere()
                    ? null
                    : Refusal.elsewhere(Referral.newBuilder()
                                    .setShard(beyond.shard())
                                    .build())
                            .answer();
        }
    }
}
