package io.cairn.manager.balance;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.NodeUsage;
import java.util.List;

/** The settings, and how they make one load of a node's use of CPU, network and disk space. */
public final class Weights {
    /** CPU or network alone can overload a node. Space only tips the scale, as no swap of roles frees any. */
    public static final BalanceSettings DEFAULTS = BalanceSettings.newBuilder()
            .setOn(true)
            .setCpuWeight(1)
            .setNetworkWeight(1)
            .setDiskWeight(0.2)
            .setThreshold(0.8)
            .setLinkSpeed(0)
            .build();

    /** 10 Gbit/s, for virtual links, which seldom state a speed. */
    private static final long ASSUMED_LINK_SPEED = 1_250_000_000;

    private Weights() {}

    /** The report with its load, which is shown as 1 at the most, and its share of the network. */
    public static NodeReport.Builder weigh(NodeReport.Builder report, BalanceSettings settings) {
        NodeUsage.Builder usage = report.getUsageBuilder();
        usage.setNetwork(Math.min(1, (double) usage.getTraffic() / linkSpeed(usage.getLinkSpeed(), settings)));
        return report.setLoad(Math.min(1, sum(usage.getCpu(), usage.getNetwork(), usage.getDisk(), settings)));
    }

    static double sum(double cpu, double network, double disk, BalanceSettings settings) {
        return settings.getCpuWeight() * cpu + settings.getNetworkWeight() * network + settings.getDiskWeight() * disk;
    }

    static long linkSpeed(long stated, BalanceSettings settings) {
        if (settings.getLinkSpeed() > 0) {
            return settings.getLinkSpeed();
        }
        return stated > 0 ? stated : ASSUMED_LINK_SPEED;
    }

    /** Refuses with {@code EINVAL} settings that make no sense. */
    static void check(BalanceSettings settings) throws CairnException {
        for (double weight : List.of(settings.getCpuWeight(), settings.getNetworkWeight(), settings.getDiskWeight())) {
            require(weight >= 0 && weight <= 1, "a weight must be from 0 to 1, not " + weight);
        }
        double threshold = settings.getThreshold();
        require(threshold > 0 && threshold <= 1, "the threshold must be above 0 and at most 1, not " + threshold);
        require(
                sum(1, 1, 1, settings) >= threshold,
                "no load could reach the threshold of %s with weights that add up to %s. Raise a weight, or lower the threshold."
                        .formatted(Step.figure(threshold), Step.figure(sum(1, 1, 1, settings))));
        require(settings.getLinkSpeed() >= 0, "the link speed is too large");
    }

    private static void require(boolean condition, String complaint) throws CairnException {
        if (!condition) {
            throw new CairnException(ErrorCode.EINVAL, complaint);
        }
    }
}
