package io.cairn.client.check;

import io.cairn.client.cluster.Replicas;
import io.cairn.protocol.wire.Member;
import java.util.BitSet;
import java.util.List;

/** What the answers of the disks that should hold an object add up to. */
sealed interface Redundancy permits Copies, Shards {
    /** Something wrong with one disk's part, which does not keep the object from being read. */
    record Flaw(Finding.Kind kind, String detail) {}

    /** One for each placement group. */
    List<Replicas.Survey> surveys();

    /** Whether too little is left to read it, even with the disks that may come back. */
    boolean isLost();

    /** Whether too little is up to read it. */
    boolean isUnavailable();

    boolean isDegraded();

    /** The object's blocks that cannot be read. */
    BitSet damaged();

    List<Flaw> flaws();

    /** In words, for an object that is lost. */
    String loss();

    /** In words, for one that is unavailable. */
    String absence();

    /** In words, for damaged blocks. */
    String damage();

    /** Whether a disk that does not serve now, and has not been given up, may have better. */
    default boolean awaitsAnotherDisk() {
        return surveys().stream()
                .anyMatch(survey -> survey.group().getMembersList().stream()
                        .filter(member -> member.getState() != Member.State.SERVING)
                        .map(member -> survey.map().disks().get(member.getDisk()))
                        .anyMatch(disk -> disk != null && !disk.getOut()));
    }
}
