package io.cairn.hadoop;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.contract.AbstractContractVectoredReadTest;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hadoop's own contract tests of vectored reads, as they come. */
@ExtendWith(SharedCluster.class)
class VectoredReadContractIT extends AbstractContractVectoredReadTest {
    VectoredReadContractIT(String bufferType) {
        super(bufferType);
    }

    @Override
    protected AbstractFSContract createContract(Configuration unused) {
        return new CairnContract();
    }
}
