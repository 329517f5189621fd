package io.cairn.hadoop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSMainOperationsBaseTest;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileContextCreateMkdirBaseTest;
import org.apache.hadoop.fs.FileContextMainOperationsBaseTest;
import org.apache.hadoop.fs.FileContextPermissionBase;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystemContractBaseTest;
import org.apache.hadoop.fs.contract.AbstractContractAppendTest;
import org.apache.hadoop.fs.contract.AbstractContractBulkDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractContentSummaryTest;
import org.apache.hadoop.fs.contract.AbstractContractCopyFromLocalTest;
import org.apache.hadoop.fs.contract.AbstractContractCreateTest;
import org.apache.hadoop.fs.contract.AbstractContractDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractGetEnclosingRoot;
import org.apache.hadoop.fs.contract.AbstractContractGetFileStatusTest;
import org.apache.hadoop.fs.contract.AbstractContractMkdirTest;
import org.apache.hadoop.fs.contract.AbstractContractOpenTest;
import org.apache.hadoop.fs.contract.AbstractContractRenameTest;
import org.apache.hadoop.fs.contract.AbstractContractRootDirectoryTest;
import org.apache.hadoop.fs.contract.AbstractContractSeekTest;
import org.apache.hadoop.fs.contract.AbstractContractSetTimesTest;
import org.apache.hadoop.fs.contract.AbstractContractStreamIOStatisticsTest;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hadoop's own contract tests, as they come. */
@ExtendWith(SharedCluster.class)
class ContractIT {
    @Nested
    class AppendContract extends AbstractContractAppendTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class BulkDeleteContract extends AbstractContractBulkDeleteTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class ContentSummaryContract extends AbstractContractContentSummaryTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class CopyFromLocalContract extends AbstractContractCopyFromLocalTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class CreateContract extends AbstractContractCreateTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class DeleteContract extends AbstractContractDeleteTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class GetFileStatusContract extends AbstractContractGetFileStatusTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class MkdirContract extends AbstractContractMkdirTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class OpenContract extends AbstractContractOpenTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class RenameContract extends AbstractContractRenameTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class RootDirectoryContract extends AbstractContractRootDirectoryTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class SeekContract extends AbstractContractSeekTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class SetTimesContract extends AbstractContractSetTimesTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class StreamIOStatisticsContract extends AbstractContractStreamIOStatisticsTest {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class EnclosingRootContract extends AbstractContractGetEnclosingRoot {
        @Override
        protected AbstractFSContract createContract(Configuration unused) {
            return new CairnContract();
        }
    }

    @Nested
    class FileSystemContract extends FileSystemContractBaseTest {
        @BeforeEach
        void connect() throws IOException {
            fs = SharedCluster.files();
            fs.setWorkingDirectory(fs.getHomeDirectory());
        }
    }

    @Nested
    class MainOperations extends FSMainOperationsBaseTest {
        @Override
        protected FileSystem createFileSystem() throws IOException {
            return SharedCluster.files();
        }
    }

    @Nested
    class ContextMainOperations extends FileContextMainOperationsBaseTest {
        @BeforeAll
        static void connect() throws IOException {
            fc = SharedCluster.context();
        }

        @Override
        protected boolean listCorruptedBlocksSupported() {
            return false;
        }
    }

    @Nested
    class ContextCreateMkdir extends FileContextCreateMkdirBaseTest {
        @BeforeAll
        static void connect() throws IOException {
            fc = SharedCluster.context();
        }
    }

    @Nested
    class ContextPermissions extends FileContextPermissionBase {
        @Override
        protected FileContext getFileContext() throws IOException {
            return SharedCluster.context();
        }
    }
}
