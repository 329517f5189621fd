package io.cairn.consensus;

/** Told, on the group's executor and in strict alternation, when this member starts and stops leading. */
public interface LeadershipListener {
    /** Every earlier entry is applied, and the previous leader's lease has run out. */
    void gained(Leadership leadership);

    /** Every waiting callback has been told already. Drop whatever was derived from the leadership. */
    void lost();
}
