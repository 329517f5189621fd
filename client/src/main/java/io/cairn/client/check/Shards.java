package io.cairn.client.check;

import io.cairn.client.cluster.Replicas;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Code;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * The shards of a coded object, by position.
 *
 * @param length that of a whole shard. One that is shorter counts as missing.
 */
record Shards(Code code, int length, List<Replicas.Survey> surveys) implements Redundancy {
    @Override
    public boolean isLost() {
        long away = surveys.stream()
                .filter(survey -> survey.copies().isEmpty() && !survey.map().isLost(survey.group()))
                .count();
        return present().size() + away < code.data();
    }

    @Override
    public boolean isUnavailable() {
        return present().size() < code.data();
    }

    @Override
    public boolean isDegraded() {
        return !isUnavailable() && present().size() < code.width();
    }

    /** Where too few shards are sound, the data shards that are sound can still be read. */
    @Override
    public BitSet damaged() {
        List<Replicas.Copy> present = present();
        BitSet suspects = new BitSet();
        present.forEach(shard -> suspects.or(shard.damaged()));
        BitSet blocks = new BitSet();
        for (int block : suspects.stream().toArray()) {
            if (present.stream().filter(shard -> !shard.damaged().get(block)).count() < code.data()) {
                for (int position = 0; position < code.data(); position++) {
                    boolean sound = whole(surveys.get(position))
                            .filter(shard -> !shard.damaged().get(block))
                            .isPresent();
                    blocks.set(position * (length / Checksums.BLOCK_SIZE) + block, !sound);
                }
            }
        }
        return blocks;
    }

    @Override
    public List<Flaw> flaws() {
        List<Flaw> flaws = new ArrayList<>();
        for (Replicas.Survey survey : surveys) {
            for (Replicas.Copy shard : survey.copies()) {
                if (!shard.damaged().isEmpty()) {
                    flaws.add(new Flaw(
                            Finding.Kind.BAD_COPY,
                            "the shard on " + shard.node() + " is damaged; its node mends it if the others allow"));
                } else if (shard.length() < length && !survey.group().getRebuilding()) {
                    flaws.add(new Flaw(Finding.Kind.BAD_COPY, "the shard on " + shard.node() + " is missing"));
                }
            }
        }
        return flaws;
    }

    @Override
    public String loss() {
        return "fewer than %d of its %d shards are left".formatted(code.data(), code.width());
    }

    @Override
    public String absence() {
        return "it needs %d of its %d shards, and only %d are up"
                .formatted(code.data(), code.width(), present().size());
    }

    @Override
    public String damage() {
        return "too few shards are sound" + (awaitsAnotherDisk() ? ", but one that is down may be" : "");
    }

    private List<Replicas.Copy> present() {
        return surveys.stream().flatMap(survey -> whole(survey).stream()).toList();
    }

    private Optional<Replicas.Copy> whole(Replicas.Survey survey) {
        return survey.copies().stream()
                .filter(shard -> shard.length() >= length)
                .findFirst();
    }
}
