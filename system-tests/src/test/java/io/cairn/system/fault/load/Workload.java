package io.cairn.system.fault.load;

import java.io.IOException;

/** One way of using files. A violation is thrown as an {@link AssertionError}, or left for the history to show. */
interface Workload {
    void prepare(Client client) throws IOException;

    /** Makes one change. It looks first at what it will replace, so that a lost write cannot be covered up. */
    void change(Client client) throws IOException;

    /** Reads everything, once all changes have ended. */
    void audit(Client client) throws IOException;

    /** A workload that other threads may read while it changes. */
    interface Shared extends Workload {
        void look(Client client) throws IOException;
    }
}
