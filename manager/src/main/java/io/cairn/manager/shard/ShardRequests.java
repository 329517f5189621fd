package io.cairn.manager.shard;

import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Shard;
import java.util.List;
import java.util.Optional;

/** What administrators ask of the shards. Confirm before telling anybody. */
public final class ShardRequests {
    private ShardRequests() {}

    /** Empty while the shard is being founded. */
    public static Optional<Shard> provide(Draft draft, Reports reports, int id) throws CairnException {
        ClusterMap map = draft.topology();
        Shard known = map.shards().get(id);
        if (known != null) {
            Shard awake = known.toBuilder().clearDormant().clearOrder().build();
            draft.put(awake);
            return Optional.of(awake);
        }
        if (id != Founding.nextId(map)) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "there is no shard %s. Name one from 1 to %s, or %s for a new one."
                            .formatted(
                                    Integer.toUnsignedString(id), map.shards().size(), Founding.nextId(map)));
        }
        if (!Founding.isUnderWay(map)) {
            List<Node> founders = Founding.founders(map, reports, _ -> true);
            if (founders.isEmpty()) {
                throw new CairnException(
                        ErrorCode.EBUSY,
                        ("too few nodes can take a new shard. Each must be up, have the metadata role and be in fewer than %s"
                                        + " Raft groups. Start or add nodes, or use a shard that exists.")
                                .formatted(Founding.MAX_SEATS_PER_NODE));
            }
            Founding.start(draft, founders);
        }
        return Optional.empty();
    }

    /** Returns the first shard. */
    public static Shard setMembers(Draft draft, int members) throws CairnException {
        if (members != 1 && members != Seats.PER_GROUP) {
            throw new CairnException(
                    ErrorCode.EINVAL, "a shard has 1 member or %s, not %s.".formatted(Seats.PER_GROUP, members));
        }
        draft.topology()
                .shards()
                .values()
                .forEach(shard ->
                        draft.put(shard.toBuilder().setSolitary(members == 1).build()));
        return Founding.first(draft.topology());
    }
}
