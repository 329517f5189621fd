package io.cairn.storage.chain;

/** How fast a disk may fetch copies: always within a bandwidth, and far below it for those that yield to clients. */
final class RepairBudget {
    private static final long BYTES_PER_TICK = (200 << 20) / Timing.DISK_TICKS_PER_SECOND;

    /** How many times slower a copy that yields is, on a disk that clients use all the time. */
    private static final int MOST_SLOWDOWN = 12;

    /** Clients that a loss holds up use the disks only now and then, and must not look as if they had left. */
    private static final int LEAST_SLOWDOWN = 5;

    private static final int LAST_SECOND = (1 << Timing.DISK_TICKS_PER_SECOND) - 1;

    /** A bit for each tick in which clients had work for the disk, the newest lowest. */
    private int busyTicks;

    private long credit;
    private long yieldingCredit;

    void clientsAreActive() {
        busyTicks |= 1;
    }

    /** Whether clients have had no work for the disk in the last second. */
    boolean isQuiet() {
        return busyTicks == 0;
    }

    void tick() {
        int byUse = MOST_SLOWDOWN * Integer.bitCount(busyTicks) / Timing.DISK_TICKS_PER_SECOND;
        int slowdown = isQuiet() ? 1 : Math.max(LEAST_SLOWDOWN, byUse);
        credit = Math.min(credit, 0) + BYTES_PER_TICK;
        yieldingCredit = Math.min(yieldingCredit, 0) + BYTES_PER_TICK / slowdown;
        busyTicks = (busyTicks << 1) & LAST_SECOND;
    }

    boolean allows(Urgency urgency) {
        return switch (urgency) {
            case AWAITED -> true;
            case BACKGROUND -> credit >= 0;
            case YIELDING -> credit >= 0 && yieldingCredit >= 0;
        };
    }

    void spend(Urgency urgency, int bytes) {
        credit -= bytes;
        if (urgency == Urgency.YIELDING) {
            yieldingCredit -= bytes;
        }
    }
}
