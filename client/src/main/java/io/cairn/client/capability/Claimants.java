package io.cairn.client.capability;

import io.cairn.protocol.wire.Claim;
import java.util.ArrayList;
import java.util.List;

/** All the parts of a client that hold claims. */
final class Claimants {
    private final List<Claimant> all = new ArrayList<>();

    void enlist(Claimant claimant) {
        all.add(claimant);
    }

    boolean holdAnythingAt(int shard) {
        return all.stream().anyMatch(claimant -> claimant.holdsAnythingAt(shard));
    }

    boolean haveLocksAt(int shard) {
        return all.stream().anyMatch(claimant -> claimant.hasLocksAt(shard));
    }

    boolean knowOfClaim(long inode) {
        return all.stream().anyMatch(claimant -> claimant.knowsOfClaim(inode));
    }

    void recall(long inode, Claim keep) {
        all.forEach(claimant -> claimant.recall(inode, keep));
    }

    void fenced(int shard) {
        all.forEach(claimant -> claimant.fenced(shard));
    }

    void tick() {
        all.forEach(Claimant::tick);
    }
}
