<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x3" complete_cpuset="0x3" allowed_cpuset="0x3" nodeset="0x3" complete_nodeset="0x3" allowed_nodeset="0x3">
    <object type="Package" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]">
        <object type="PCIDev" pci_busid="0000:00:02.0" pci_type="0300 [8086:46a6] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:a0:00.0" pci_type="0380 [8086:0bd6] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:a1:00.0" pci_type="0380 [8086:0bd6] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:a2:00.0" pci_type="0380 [8086:0bd6] [0000:0000] 00"/>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]">
        <object type="PCIDev" pci_busid="0000:a3:00.0" pci_type="0380 [8086:0bd6] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:a4:00.0" pci_type="0380 [8086:0bd6] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:a5:00.0" pci_type="0380 [8086:0bd6] [0000:0000] 00"/>
      </object>
    </object>
  </object>
</topology>
