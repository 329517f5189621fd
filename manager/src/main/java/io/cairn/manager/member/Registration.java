package io.cairn.manager.member;

import io.cairn.manager.map.Draft;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.netty.util.NetUtil;

/** Puts nodes, and their new incarnations, in the map. */
public final class Registration {
    private Registration() {}

    /**
     * Returns whether the report is from the incarnation that the draft now has. One that is not yet will be, once the
     * node has seen the map, unless it has been drained.
     *
     * @param incumbentIsHeard whether the incarnation that has the name now is still reporting
     */
    public static boolean admit(Draft draft, NodeReport report, boolean incumbentIsHeard) throws CairnException {
        Node claim = report.getNode();
        ClusterMap map = draft.topology();
        Node known = map.nodes().getOrDefault(claim.getName(), Node.getDefaultInstance());
        if (known.getIncarnation() == claim.getIncarnation()) {
            draft.put(known.toBuilder()
                    .setStopping(known.getStopping() || claim.getStopping())
                    .build());
            return true;
        }
        if (report.getRegistered() && !map.nodes().containsKey(claim.getName())) {
            return false;
        }
        if (incumbentIsHeard && !addressOf(known).equals(addressOf(claim))) {
            throw new CairnException(
                    ErrorCode.EEXIST,
                    "a node named %s is running already, at %s. Give this one another name."
                            .formatted(claim.getName(), addressOf(known)));
        }
        if (known.getIncarnation() != report.getReplaces()) {
            return false;
        }
        draft.put(known.toBuilder()
                .setName(claim.getName())
                .setHost(claim.getHost())
                .setPort(claim.getPort())
                .setReplicationHost(claim.getReplicationHost())
                .setReplicationPort(claim.getReplicationPort())
                .setRack(claim.getRack())
                .clearRoles()
                .addAllRoles(claim.getRolesList())
                .setIncarnation(claim.getIncarnation())
                .setStopping(claim.getStopping())
                .build());
        return true;
    }

    private static String addressOf(Node node) {
        return NetUtil.toSocketAddressString(node.getHost(), node.getPort());
    }
}
