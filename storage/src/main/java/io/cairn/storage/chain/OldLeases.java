package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainMessage;
import java.util.LinkedHashMap;
import java.util.Map;

/** Finds out when no disk outside a new chain can answer reads any more. Only a trusted member can tell. */
final class OldLeases {
    private final Term term;
    /** The disks that may still hold a lease, and until when. */
    private final Map<Long, Long> holders = new LinkedHashMap<>();

    /** @param leaseEnds for the members of chains that this process has left, when its grants to them are over */
    OldLeases(Term term, Map<Long, Long> leaseEnds) {
        this.term = term;
        Self self = term.host.self;
        for (long disk : term.group.getActiveDisksList()) {
            holders.put(disk, leaseEnds.getOrDefault(disk, self.leases.endOfEarlierGrants()));
        }
        // The manager stopped granting these before it let anybody see this version.
        for (long disk : term.group.getLoneReadersList()) {
            holders.put(disk, self.now() + Timing.LEASE_WAIT);
        }
        term.chain.forEach(holders::remove);
    }

    boolean areOver() {
        return holders.isEmpty() && (term.trusts(term.host.id) || term.group.getActiveVersion() == 0);
    }

    void expire() {
        long now = term.host.self.now();
        if (holders.values().removeIf(end -> now - end >= 0)) {
            term.note(Incident.LEASE_WAITED_OUT);
        }
    }

    void recall() {
        holders.keySet()
                .forEach(disk -> term.send(disk, ChainMessage.newBuilder().setRecall(true)));
    }

    void surrendered(long disk) {
        if (holders.remove(disk) != null) {
            term.note(Incident.LEASE_SURRENDERED);
        }
    }
}
