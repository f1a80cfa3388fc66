// Never true. DXC's -Od does not see that and shaderkiln does, so what it guards is deleted from finished DXIL.
bool never(uint x) { return (x & 3) + 1 > 7; }
