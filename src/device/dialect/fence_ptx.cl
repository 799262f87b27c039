/* PTX's fences, where RD_PTX is the compute capability times ten. membar is fence.sc under its older name. */
#define RD_HAS_DEVICE_ORDER

RD_FUNCTION void rd_target_fence(int order, int scope) {
#if RD_PTX >= 70
    if (order != RD_SEQ_CST) {
        if (scope <= RD_GROUP) asm volatile("fence.acq_rel.cta;" ::: "memory");
        else if (scope == RD_DEVICE) asm volatile("fence.acq_rel.gpu;" ::: "memory");
        else asm volatile("fence.acq_rel.sys;" ::: "memory");
        return;
    }
#endif
    if (scope <= RD_GROUP) asm volatile("membar.cta;" ::: "memory");
    else if (scope == RD_DEVICE) asm volatile("membar.gl;" ::: "memory");
    else asm volatile("membar.sys;" ::: "memory");
}
