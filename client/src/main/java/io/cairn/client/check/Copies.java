package io.cairn.client.check;

import io.cairn.client.cluster.Replicas;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Pool;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** The replicas of an object. */
record Copies(Replicas.Survey survey) implements Redundancy {
    @Override
    public List<Replicas.Survey> surveys() {
        return List.of(survey);
    }

    /** Its whole group is lost, or the group is there without it. */
    @Override
    public boolean isLost() {
        return survey.copies().isEmpty()
                ? survey.map().isLost(survey.group())
                : present().findAny().isEmpty();
    }

    @Override
    public boolean isUnavailable() {
        return survey.copies().isEmpty();
    }

    @Override
    public boolean isDegraded() {
        int wanted = survey.map()
                .pools()
                .getOrDefault(GroupId.decode(survey.group().getId()).pool(), Pool.getDefaultInstance())
                .getReplicas();
        return !survey.copies().isEmpty() && survey.copies().size() < wanted;
    }

    @Override
    public BitSet damaged() {
        BitSet blocks = new BitSet();
        present().forEach(copy -> blocks.or(copy.damaged()));
        present().forEach(copy -> blocks.and(copy.damaged()));
        return blocks;
    }

    @Override
    public List<Flaw> flaws() {
        BitSet everywhere = damaged();
        List<Flaw> flaws = new ArrayList<>();
        for (Replicas.Copy copy : survey.copies()) {
            if (copy.mendedBlocks() > 0) {
                flaws.add(new Flaw(Finding.Kind.MENDED, "the copy on " + copy.node() + " was damaged"));
            }
            if (!copy.exists() || !copy.damaged().equals(everywhere)) {
                flaws.add(new Flaw(
                        Finding.Kind.BAD_COPY,
                        "the copy on " + copy.node() + " is " + (copy.exists() ? "damaged" : "missing")));
            }
        }
        return flaws;
    }

    @Override
    public String loss() {
        return "no copy is left";
    }

    @Override
    public String absence() {
        return "every copy is on a node or disk that is down";
    }

    @Override
    public String damage() {
        return awaitsAnotherDisk()
                ? "every copy that is up is damaged, but one that is down may be sound"
                : "no copy is sound";
    }

    int storedLength() {
        return present().mapToInt(Replicas.Copy::length).min().orElse(0);
    }

    private Stream<Replicas.Copy> present() {
        return survey.copies().stream().filter(Replicas.Copy::exists);
    }
}
